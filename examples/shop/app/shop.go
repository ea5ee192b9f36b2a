// Package app is a small shop for the demo and the tests. It keeps everything in memory.
package app

import (
	"embed"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"sync"
)

// The shop's one account.
const (
	User     = "tester"
	Password = "Mug-and-kettle-7"
)

//go:embed pages/*.html
var pageFiles embed.FS

var pages = template.Must(template.ParseFS(pageFiles, "pages/*.html"))

// Shop is an http.Handler.
type Shop struct {
	routes *http.ServeMux
	bugs   []Bug

	mu         sync.Mutex // held for a whole request
	carts      map[string]*cart
	sessions   map[string]bool
	profile    profile
	orders     []cents
	writes     []string
	redesigned bool
}

// New returns a shop with the given bugs planted in it.
func New(bugs ...Bug) *Shop {
	s := &Shop{
		routes: http.NewServeMux(), bugs: bugs, carts: map[string]*cart{}, sessions: map[string]bool{},
		profile: profile{Name: "Test Customer", Email: "tester@example.test"},
	}
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /{$}":             s.showProducts,
		"GET /cart":            s.showCart,
		"POST /cart/add":       s.addToCart,
		"POST /cart/remove":    s.removeFromCart,
		"POST /cart/coupon":    s.applyCoupon,
		"POST /checkout":       s.checkOut,
		"GET /orders":          s.showOrders,
		"GET /help":            s.showHelp,
		"GET /login":           s.showSignIn,
		"POST /login":          s.signIn,
		"GET /logout":          s.signOut,
		"GET /account":         s.signedIn(s.showAccount),
		"POST /account":        s.signedIn(s.saveProfile),
		"POST /account/delete": s.signedIn(s.deleteAccount),
	} {
		s.routes.Handle(pattern, handler)
	}
	return s
}

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Method != http.MethodGet || r.URL.Path == "/logout" {
		s.writes = append(s.writes, r.URL.Path)
	}
	s.routes.ServeHTTP(w, r)
}

// Redesign changes how the shop looks, and not what it does: parts get wrappers,
// products and cart lines come in reverse order, and two buttons get new names.
func (s *Shop) Redesign() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.redesigned = true
}

func inOrder[T any](s *Shop, rows []T) []T {
	if rows = slices.Clone(rows); s.redesigned {
		slices.Reverse(rows)
	}
	return rows
}

// Writes lists the paths of the requests that could change something, in order.
func (s *Shop) Writes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

func (s *Shop) render(w http.ResponseWriter, r *http.Request, page, title string, content any) {
	notice, _ := url.QueryUnescape(cookie(r, "notice"))
	http.SetCookie(w, &http.Cookie{Name: "notice", Path: "/", MaxAge: -1})
	err := pages.ExecuteTemplate(w, page+".html", map[string]any{
		"Title": title, "Notice": notice, "Items": s.cartOf(r).items(), "SignedIn": s.sessions[cookie(r, "session")], "Content": content,
		"Redesigned": s.redesigned,
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// redirect ends a form's request with a notice on the next page.
func redirect(w http.ResponseWriter, r *http.Request, path, format string, args ...any) {
	setCookie(w, "notice", url.QueryEscape(fmt.Sprintf(format, args...)))
	http.Redirect(w, r, path, http.StatusSeeOther)
}

func cookie(r *http.Request, name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func setCookie(w http.ResponseWriter, name, value string) {
	http.SetCookie(w, &http.Cookie{Name: name, Value: value, Path: "/", HttpOnly: true})
}

func (s *Shop) showHelp(w http.ResponseWriter, r *http.Request) {
	if s.has(BrokenLink) {
		http.NotFound(w, r)
		return
	}
	s.render(w, r, "help", "Help", nil)
}
