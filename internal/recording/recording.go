// Package recording keeps what a scenario did, in files that a team can commit. docs/replay.md describes the format.
package recording

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/plugins/sdk/qa"
)

// Version is that of the format.
const Version = 1

// The references that stand for what differs from run to run. Secrets have their placeholders.
const (
	Marker = "${marker}"
	Site   = "${site}"
)

// Recording is one scenario's moves.
type Recording struct {
	Version  int    `yaml:"version"`
	Scenario string `yaml:"scenario"` // its title, for people
	// Fingerprint is the digest of the scenario's text and start URL.
	Fingerprint string    `yaml:"fingerprint"`
	SignIns     []SignIn  `yaml:"sign_ins,omitempty"`
	Steps       []qa.Move `yaml:"steps"`
}

// SignIn is how an account was signed in.
type SignIn struct {
	For     string    `yaml:"for"`     // the URL that turned the visitor away
	At      string    `yaml:"at"`      // that of the form
	Account string    `yaml:"account"` // the digest of the knowledge that names it
	Steps   []qa.Move `yaml:"steps"`
}

// Digest tells one list of texts from another.
func Digest(texts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

// Run holds the values of the references in one run. Site is an origin.
type Run struct{ Marker, Site string }

// Refer replaces the run's values in a text by their references.
func (r Run) Refer(text string) string {
	text = regexp.MustCompile(`(?i)`+regexp.QuoteMeta(r.Marker)).ReplaceAllLiteralString(text, Marker)
	// The site is not the start of a longer host or port.
	return regexp.MustCompile(regexp.QuoteMeta(r.Site)+`([^\w.:-]|$)`).ReplaceAllString(text, "$"+Site+"$1")
}

// Fill replaces the references in a text by the run's values.
func (r Run) Fill(text string) string {
	return strings.NewReplacer(Marker, r.Marker, Site, r.Site).Replace(text)
}

// Rewritten gives a copy in which each text of a page or a plan has gone through rewrite.
func (r Recording) Rewritten(rewrite func(string) string) Recording {
	r.Scenario, r.Steps, r.SignIns = rewrite(r.Scenario), rewriteMoves(r.Steps, rewrite), slices.Clone(r.SignIns)
	for i, signIn := range r.SignIns {
		r.SignIns[i] = SignIn{For: rewrite(signIn.For), At: rewrite(signIn.At), Account: signIn.Account, Steps: rewriteMoves(signIn.Steps, rewrite)}
	}
	return r
}

func rewriteMoves(moves []qa.Move, rewrite func(string) string) []qa.Move {
	moves = slices.Clone(moves)
	for i := range moves {
		m := &moves[i]
		m.Files, m.Checks = slices.Clone(m.Files), slices.Clone(m.Checks)
		texts := []*string{&m.Text, &m.Heading}
		if m.Target != nil {
			m.Target = new(*m.Target)
			texts = append(texts, &m.Target.Name, &m.Target.Context)
		}
		for j := range m.Files {
			texts = append(texts, &m.Files[j])
		}
		for j := range m.Checks {
			c := &m.Checks[j]
			if texts = append(texts, &c.Text, &c.Name, &c.Within); c.Value != nil {
				c.Value = new(*c.Value)
				texts = append(texts, c.Value)
			}
		}
		for _, text := range texts {
			if *text != "" {
				*text = rewrite(*text)
			}
		}
	}
	return moves
}

// moves lists those of the sign-ins, and then the scenario's own.
func (r Recording) moves() (all []qa.Move) {
	for _, signIn := range r.SignIns {
		all = append(all, signIn.Steps...)
	}
	return append(all, r.Steps...)
}

// Portable gives a run's recording with references in place of its values. It fails if that would
// give a password away: one that is no secret, has no marker and is not in the scenario's own text.
func (r Recording) Portable(run Run, scenario string) (Recording, error) {
	for _, move := range r.moves() {
		if move.Do == qa.DoType && move.Target.Password && !secret.HasPlaceholder(move.Text) && !strings.Contains(move.Text, run.Marker) && !strings.Contains(scenario, move.Text) {
			return Recording{}, fmt.Errorf("the password for the %s would be in it; give that as ${env.NAME}", move.Target)
		}
	}
	var err error
	portable := r.Rewritten(func(text string) string {
		if run.Fill(text) != text {
			err = fmt.Errorf("the text %q would be read as a reference", text)
		}
		return run.Refer(text)
	})
	return portable, err
}
