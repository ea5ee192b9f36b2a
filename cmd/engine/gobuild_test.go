package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

func TestWithTheGoTool(t *testing.T) {
	if os.Getenv("ENGINE_TEST_BUILDS") == "" {
		t.Skip("compiles plugins, which takes a minute; run make test-builds")
	}
	runScripts(t, "testdata/gobuild", func(env *testscript.Env) {
		for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOTOOLCHAIN"} {
			value, _ := exec.Command("go", "env", name).Output()
			env.Setenv(name, strings.TrimSpace(string(value)))
		}
		env.Setenv("GOFLAGS", "-trimpath") // as install builds, so that both share a cache
	})
}

// publish DIR MODULE puts a new plugin's module, with its SDK moved inside it, on a module proxy in the script's folder.
func publish(ts *testscript.TestScript, _ bool, args []string) {
	source, staged, path := ts.MkAbs(args[0]), ts.MkAbs("staged"), args[1]
	ours, sum := regexp.MustCompile(`(?m)^(replace |\t|require )github.com/engine/engine .*$`), crc32.NewIEEE()
	ts.Check(fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasSuffix(name, "engine/go.mod") {
			return err
		}
		content := ours.ReplaceAll([]byte(ts.ReadFile(filepath.Join(source, name))), nil)
		content = bytes.ReplaceAll(content, []byte(`"github.com/engine/engine/`), []byte(`"`+path+"/third_party/engine/"))
		content = bytes.ReplaceAll(content, []byte("module engine-plugin-"+args[0]), []byte("module "+path))
		sum.Write(content)
		ts.Check(os.MkdirAll(filepath.Dir(filepath.Join(staged, name)), 0o700))
		return os.WriteFile(filepath.Join(staged, name), content, 0o600)
	}))
	version := fmt.Sprint("v0.0.", sum.Sum32()) // the module cache keeps what it saw under a version
	var archive bytes.Buffer
	ts.Check(zip.CreateFromDir(&archive, module.Version{Path: path, Version: version}, staged))
	served := filepath.Join(ts.MkAbs("proxy"), path, "@v")
	ts.Check(os.MkdirAll(served, 0o700))
	for name, content := range map[string]string{
		"list": version, version + ".info": fmt.Sprintf(`{"Version": %q}`, version), version + ".mod": ts.ReadFile(filepath.Join(staged, "go.mod")), version + ".zip": archive.String(),
	} {
		ts.Check(os.WriteFile(filepath.Join(served, name), []byte(content), 0o600))
	}
	ts.Setenv("GOPROXY", "file://"+ts.MkAbs("proxy")+",file://"+filepath.Join(ts.Getenv("GOMODCACHE"), "cache", "download"))
	ts.Setenv("GOSUMDB", "off")
}
