package pluginstore

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

const (
	maxDownload     = 1 << 30
	downloadTimeout = 10 * time.Minute
)

// Candidate is a plugin that has been fetched and described, and not yet accepted.
type Candidate struct {
	Entry
	// Path is for the plugin's block. It is empty unless the file stays where it is.
	Path string

	binary  string
	scratch string
	// built is true if the binary was compiled here, so that its checksum depends on this machine's Go.
	built bool
}

// IsURL reports whether a source is to be downloaded.
func IsURL(source string) bool {
	return strings.HasPrefix(source, "https://") || strings.HasPrefix(source, "http://")
}

// fetch gets a source's binary. A relative path is taken from the folder base.
func (s *Store) fetch(ctx context.Context, c *Candidate, base string) error {
	if IsURL(c.Source) {
		return c.download(ctx)
	}
	path := c.Source
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	info, err := os.Stat(path)
	if host, _, _ := strings.Cut(c.Source, "/"); err != nil && strings.Contains(strings.TrimLeft(host, "."), ".") && strings.Contains(c.Source, "/") {
		return c.goInstall(ctx)
	} else if err != nil {
		return fmt.Errorf("%w; give a plugin's binary, the folder of its Go program, a URL with --checksum, or a Go package such as example.com/audit@v1.0.0", err)
	}
	relative, err := filepath.Rel(s.project, path)
	if err == nil && (filepath.IsLocal(relative) || !filepath.IsAbs(c.Source)) { // it moves with the project
		c.Source = filepath.ToSlash(relative)
	} else {
		c.Source = path
	}
	if info.IsDir() {
		c.built = true
		return goTool(ctx, path, c.scratch, "build", "-o", c.binary, ".")
	}
	platform, _, err := checksum(path)
	if err != nil {
		return err
	}
	// A script needs its neighbours, and a file in the project is kept with it.
	if platform == anyPlatform || filepath.IsLocal(relative) && !strings.HasPrefix(c.Source, ".engine/") {
		c.Path, c.binary = c.Source, path
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	c.binary = filepath.Join(c.scratch, filepath.Base(path)) // some programs go by their name
	return c.receive(file)
}

func (c *Candidate) receive(content io.Reader) error {
	file, err := os.OpenFile(c.binary, os.O_CREATE|os.O_WRONLY, 0o700)
	if err != nil {
		return err
	}
	n, err := io.Copy(file, io.LimitReader(content, maxDownload+1))
	if n > maxDownload {
		err = fmt.Errorf("%s is larger than %d GiB, which no plugin's binary is", c.Source, maxDownload>>30)
	}
	return errors.Join(err, file.Close())
}

var checksumFlag = regexp.MustCompile(`^(?:(\w+/\w+)=)?(?:sha256:)?([0-9a-f]{64})$`)

// ParseChecksums reads values of the form [OS/ARCH=]SHA256.
func ParseChecksums(values []string) (map[string]string, error) {
	sums := map[string]string{}
	for _, value := range values {
		found := checksumFlag.FindStringSubmatch(strings.ToLower(strings.TrimSpace(value)))
		if found == nil {
			return nil, fmt.Errorf("%q is not a checksum; give the 64 digits that sha256sum prints, with OS/ARCH= before them if they are for another platform", value)
		}
		sums[cmp.Or(found[1], thisPlatform)] = found[2]
	}
	return sums, nil
}

func (c *Candidate) download(ctx context.Context) error {
	if cmp.Or(c.Checksums[thisPlatform], c.Checksums[anyPlatform]) == "" {
		return fmt.Errorf("a download needs its checksum for %s; run `engine plugins install %s --checksum SHA256` with the one that its author publishes", thisPlatform, c.Source)
	}
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	address := strings.NewReplacer("{os}", runtime.GOOS, "{arch}", runtime.GOARCH).Replace(c.Source)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	if request.URL.User != nil {
		return errors.New("the URL holds a password, which the lock file would keep; download the file yourself, and install it by its path")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s; check the URL", address, response.Status)
	}
	if name := path.Base(request.URL.Path); filepath.IsLocal(name) && name != "." {
		c.binary = filepath.Join(c.scratch, name)
	}
	return c.receive(response.Body)
}

func (c *Candidate) goInstall(ctx context.Context) error {
	name, version, _ := strings.Cut(c.Source, "@")
	if err := goTool(ctx, c.scratch, c.scratch, "install", "--", name+"@"+cmp.Or(version, "latest")); err != nil {
		return err
	}
	built, err := os.ReadDir(c.scratch)
	if err != nil || len(built) != 1 {
		return fmt.Errorf("%s is not one program; name the plugin's main package", c.Source)
	}
	c.binary, c.built = filepath.Join(c.scratch, built[0].Name()), true
	info, err := buildinfo.ReadFile(c.binary)
	if err == nil {
		c.Source, c.ModuleSum = name+"@"+info.Main.Version, info.Main.Sum
	}
	return err
}

// goTool builds so that the same source and Go give the same binary on any machine.
func goTool(ctx context.Context, dir, bin, verb string, args ...string) error {
	cmd := exec.CommandContext(ctx, "go", append([]string{verb, "-trimpath", "-buildvcs=false", "-ldflags=-s -w"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOBIN="+bin, "CGO_ENABLED="+cmp.Or(os.Getenv("CGO_ENABLED"), "0"))
	if output, err := cmd.CombinedOutput(); errors.Is(err, exec.ErrNotFound) {
		return errors.New("a plugin's source needs Go to build; install Go, or give the plugin's binary")
	} else if err != nil {
		return fmt.Errorf("go %s failed: %s", verb, strings.TrimSpace(string(output)))
	}
	return nil
}
