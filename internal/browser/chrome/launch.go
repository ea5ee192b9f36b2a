package chrome

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/internal/socketdir"
)

// Options says how to start a browser.
type Options struct {
	Path   string
	Headed bool
	// Authorities are DER certificates to trust besides the usual ones.
	Authorities [][]byte
}

// Process is a browser that lives no longer than this program.
type Process struct {
	// Transport is the browser's only debugging connection. The browser ends when it is closed.
	Transport cdp.Transport
	// Profile is a private folder that goes when the browser does.
	Profile  string
	log      string
	lifeline *os.File
	exited   chan struct{}
}

var flags = []string{
	"--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--no-default-browser-check",
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-extensions",
	"--disable-component-extensions-with-background-pages", "--disable-default-apps", "--disable-breakpad",
	"--disable-client-side-phishing-detection", "--disable-domain-reliability", "--metrics-recording-only",
	"--disable-search-engine-choice-screen", "--password-store=basic", "--use-mock-keychain", "--mute-audio",
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-ipc-flooding-protection", "--disable-hang-monitor", "--disable-prompt-on-repost",
	"--disable-back-forward-cache", "--disable-smooth-scrolling", "--allow-pre-commit-input", "--lang=en-US",
	// DeferRendererTasksAfterInput would hold the read that follows a click until the next frame.
	"--disable-features=DeferRendererTasksAfterInput,PaintHolding,Translate,OptimizationHints,MediaRouter,HttpsUpgrades," +
		"AutofillServerCommunication,Prerender2,NetworkTimeServiceQuerying,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton",
}

// passedOn are the only variables that the browser inherits.
var passedOn = []string{
	"PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_DATA_DIRS",
	"FONTCONFIG_PATH", "FONTCONFIG_FILE", "LD_LIBRARY_PATH", "CHROME_DEVEL_SANDBOX",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
}

// Launch starts a browser with a profile of its own, which goes when it does.
func Launch(options Options) (*Process, error) {
	profile, err := os.MkdirTemp(socketdir.Parent(os.TempDir()), "engine-browser-")
	if err != nil {
		return nil, err
	}
	process, err := launchIn(profile, options)
	if err != nil {
		_ = os.RemoveAll(profile)
	}
	return process, err
}

func launchIn(profile string, options Options) (*Process, error) {
	if err := writePreferences(profile, options.Authorities); err != nil {
		return nil, err
	}
	args := append(slices.Clone(flags), "--user-data-dir="+profile)
	if !options.Headed {
		args = append(args, "--headless", "--disable-gpu", "--hide-scrollbars",
			"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	// Chromium's sandbox refuses to run as root.
	if os.Geteuid() == 0 || os.Getenv("ENGINE_BROWSER_SANDBOX") == "false" {
		args = append(args, "--no-sandbox")
	}
	process := &Process{Profile: profile, log: filepath.Join(profile, "stderr"), exited: make(chan struct{})}
	log, err := os.Create(process.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	var reads, writes [3]*os.File // commands, replies, lifeline
	for i := range reads {
		if reads[i], writes[i], err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	defer closeAll(reads[0], writes[1], reads[2])
	browser := exec.Command(options.Path, args...)
	browser.Env = []string{"TMPDIR=" + profile, "BREAKPAD_DUMP_LOCATION=" + profile}
	for _, name := range passedOn {
		if value, set := os.LookupEnv(name); set {
			browser.Env = append(browser.Env, name+"="+value)
		}
	}
	browser.Stderr = log
	browser.ExtraFiles = []*os.File{reads[0], writes[1]}
	janitor, err := startWithJanitor(browser, profile, reads[2])
	if err != nil {
		closeAll(writes[0], reads[1], writes[2])
		return nil, err
	}
	process.Transport, process.lifeline = cdp.Pipe(reads[1], writes[0]), writes[2]
	go func() {
		_ = janitor.Wait()
		_ = browser.Wait() // reaped last, so that the janitor never signals a reused id
		close(process.exited)
	}()
	return process, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func writePreferences(profile string, authorities [][]byte) error {
	preferences, err := json.Marshal(map[string]any{
		"certificates":               map[string]any{"ca_certificates": append([][]byte{}, authorities...)},
		"credentials_enable_service": false,
		"net":                        map[string]any{"network_prediction_options": 2}, // no prefetching
	})
	if err != nil {
		return err
	}
	folder := filepath.Join(profile, "Default")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "Preferences"), preferences, 0o600)
}

// LastWords gives the end of what the browser wrote to stderr, and a remedy if one is known.
func (p *Process) LastWords() string {
	log, _ := os.ReadFile(p.log)
	lines := strings.Split(string(bytes.TrimSpace(log)), "\n")
	words := strings.Join(lines[max(0, len(lines)-4):], "\n")
	if bytes.Contains(log, []byte("Missing X server")) {
		return "There is no display for its window. Run without --headed, or set DISPLAY."
	}
	if bytes.Contains(log, []byte("sandbox")) {
		return fmt.Sprintf("%s\nIf this system cannot run Chromium's sandbox, set ENGINE_BROWSER_SANDBOX=false.", words)
	}
	return words
}

// Close ends the browser and removes its profile.
func (p *Process) Close() {
	_ = p.Transport.Close()
	_ = p.lifeline.Close()
	select {
	case <-p.exited:
	case <-time.After(3 * time.Second): // the janitor goes on without us
	}
}
