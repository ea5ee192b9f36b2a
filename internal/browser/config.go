package browser

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/secret"
)

// Config holds the settings of a Browser. The zero value is safe and works.
type Config struct {
	// Path is the browser's executable. Find chooses one if it is empty.
	Path   string
	Headed bool
	// ViewportWidth and ViewportHeight are 1280 and 720 by default.
	ViewportWidth, ViewportHeight int
	// CDP is the ws:// or http:// address of a running browser to use instead of starting one.
	CDP string
	// Proxy is a proxy's URL. It may hold a user name and password.
	Proxy string
	// AllowedOrigins are the only origins that tabs may show; "https://*.example.com"
	// covers subdomains. If it is empty, each origin that a trusted caller opens
	// becomes allowed for that session.
	AllowedOrigins []string
	// CAFile is a PEM file of certificate authorities to trust besides the usual ones.
	CAFile string
	// CertificateExceptions are origins whose certificate is not checked.
	CertificateExceptions []string
	// Sites holds credentials for single origins.
	Sites []Site
	// StateFile holds the sign-in state that each session starts with, if it
	// exists. browser.save_state writes it.
	StateFile string
	// UploadDir is where relative uploads are found, and the only place from
	// which untrusted callers may upload.
	UploadDir string
	// DownloadDir receives downloads. If it is empty, they last as long as their session.
	DownloadDir string
	// SettleCap bounds the wait for the work that an input started: 5 s by default.
	SettleCap time.Duration
	// NavigationCap bounds the wait for a document or download: 30 s by default.
	NavigationCap time.Duration
	// AssertCap is how long an assertion keeps trying: 5 s by default.
	AssertCap time.Duration
}

// Site holds what is sent with every request to one origin. Values may hold
// secret placeholders.
type Site struct {
	Origin string
	// Username and Password are for basic authentication.
	Username, Password string
	Headers            map[string]string
}

// Validate checks the settings without starting anything.
func (c Config) Validate() error {
	origins := slices.Concat(c.AllowedOrigins, c.CertificateExceptions)
	for _, site := range c.Sites {
		origins = append(origins, site.Origin)
	}
	for _, origin := range origins {
		if secret.Origin(origin) == "" {
			return action.Invalid(`browser: %q is not an origin; write it like "https://staging.example.com"`, origin)
		}
	}
	if proxy, err := url.Parse(c.Proxy); c.Proxy != "" && (err != nil || proxy.Host == "") {
		return action.Invalid(`browser: proxy is not a URL; write it like "http://proxy.example.com:3128"`)
	}
	if c.CDP != "" && c.CAFile != "" {
		return action.Invalid("browser: ca_file cannot be given to a browser that is already running; trust the authority there, or use certificate_exceptions")
	}
	if min(c.ViewportWidth, c.ViewportHeight) < 0 || max(c.ViewportWidth, c.ViewportHeight) > 16384 {
		return action.Invalid("browser: the viewport's width and height must be from 1 to 16384")
	}
	if min(c.SettleCap, c.NavigationCap, c.AssertCap) < 0 {
		return action.Invalid("browser: a wait cannot be negative")
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.ViewportWidth = cmp.Or(c.ViewportWidth, 1280)
	c.ViewportHeight = cmp.Or(c.ViewportHeight, 720)
	c.SettleCap = cmp.Or(c.SettleCap, 5*time.Second)
	c.NavigationCap = cmp.Or(c.NavigationCap, 30*time.Second)
	c.AssertCap = cmp.Or(c.AssertCap, 5*time.Second)
	return c
}

// SessionOptions holds the settings of one Session.
type SessionOptions struct {
	// AllowedOrigins are allowed besides those of the Config. URLs stand for their origins.
	AllowedOrigins []string
	// ReadOnly blocks every request but GET, HEAD and OPTIONS.
	ReadOnly bool
	// Lost says that the session takes the place of one that crashed. Its actions break until it opens a page.
	Lost bool
}
