package engine

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/modelhttp"
)

func newDestination(name, address, receives string) Destination {
	d := Destination{Name: name, Host: address, Receives: receives}
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		ip, _ := netip.ParseAddr(parsed.Hostname())
		d.Host, d.Local = parsed.Host, ip.IsLoopback() || parsed.Hostname() == "localhost"
	}
	return d
}

// addModelHost lists a model's host, and returns what to call before each
// request. The first time that a user's engine uses a remote host, it says so.
func (p *Project) addModelHost(name, address, receives string) (announce func()) {
	d := newDestination(name, address, receives)
	p.destinations = append(p.destinations, d)
	return sync.OnceFunc(func() {
		if !d.Local && isFirstUse(d.Host) {
			p.options.warn(fmt.Sprintf("the %s at %s receives %s; `engine doctor` lists every destination", d.Name, d.Host, d.Receives))
		}
	})
}

// isFirstUse leaves a mark in the user's cache. Where it cannot, every run counts as the first.
func isFirstUse(host string) bool {
	cache, err := os.UserCacheDir()
	if err != nil {
		return true
	}
	marks := filepath.Join(cache, "engine", "hosts")
	_ = os.MkdirAll(marks, 0o700)
	return !os.IsExist(os.Mkdir(filepath.Join(marks, url.QueryEscape(host)), 0o700))
}

// announced is a provider that names its host before it asks.
type announced struct {
	gate.Provider
	announce func()
}

func (a announced) Ask(ctx context.Context, request gate.Request) (gate.Reply, error) {
	if !modelhttp.Withheld(ctx) {
		a.announce()
	}
	return a.Provider.Ask(ctx, request)
}

// Traits passes on the provider's limits.
func (a announced) Traits() gate.Traits { return gate.TraitsOf(a.Provider) }
