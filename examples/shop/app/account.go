package app

import (
	"crypto/rand"
	"net/http"
	"net/mail"
)

type profile struct{ Name, Email string }

func (s *Shop) signedIn(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.sessions[cookie(r, "session")] {
			redirect(w, r, "/login", "Sign in to go on.")
			return
		}
		next(w, r)
	}
}

// ExpireSessions signs every visitor out.
func (s *Shop) ExpireSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.sessions)
}

func (s *Shop) showSignIn(w http.ResponseWriter, r *http.Request) {
	s.render(w, r, "login", "Sign in", nil)
}

func (s *Shop) signIn(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("user") != User || r.FormValue("password") != Password {
		redirect(w, r, "/login", "The user name or password is wrong.")
		return
	}
	id := rand.Text()
	s.sessions[id] = true
	setCookie(w, "session", id)
	redirect(w, r, "/", "You are signed in.")
}

func (s *Shop) signOut(w http.ResponseWriter, r *http.Request) {
	delete(s.sessions, cookie(r, "session"))
	redirect(w, r, "/", "You are signed out.")
}

func (s *Shop) showAccount(w http.ResponseWriter, r *http.Request) {
	s.render(w, r, "account", "Account", s.profile)
}

func (s *Shop) saveProfile(w http.ResponseWriter, r *http.Request) {
	if _, err := mail.ParseAddress(r.FormValue("email")); err != nil && !s.has(NoValidation) {
		redirect(w, r, "/account", "The email address is not valid.")
		return
	}
	if !s.has(NotSaved) {
		s.profile = profile{Name: r.FormValue("name"), Email: r.FormValue("email")}
	}
	redirect(w, r, "/account", "Your profile was saved.")
}

func (s *Shop) deleteAccount(w http.ResponseWriter, r *http.Request) {
	s.profile = profile{}
	clear(s.sessions)
	redirect(w, r, "/", "Your account was deleted.")
}
