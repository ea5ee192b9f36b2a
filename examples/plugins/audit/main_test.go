package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/engine/engine/plugins/sdk/sdktest"
)

func TestDecision(t *testing.T) { sdktest.Run(t, plugin(), "testdata/mocked") }

func TestInTheBrowser(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir("testdata/site")))
	for _, harmful := range []string{"/leave", "/orders/1/delete"} {
		routes.HandleFunc(harmful, func(http.ResponseWriter, *http.Request) { t.Errorf("the audit opened %s", harmful) })
	}
	site := httptest.NewServer(routes)
	defer site.Close()

	project := t.TempDir()
	for _, name := range []string{"engine.hcl", "site.test.hcl"} {
		text, err := os.ReadFile(filepath.Join("testdata/browser", name))
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(project, name), []byte(strings.ReplaceAll(string(text), "SITE", site.URL)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	sdktest.Run(t, plugin(), project)
}
