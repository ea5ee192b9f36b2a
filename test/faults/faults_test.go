//go:build linux

package faults

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/engine/engine/internal/modelhttp"
	"github.com/engine/engine/internal/modeltest"
)

// target is what a fault strikes.
type target string

const (
	command    target = "command"
	browser    target = "browser"
	renderer   target = "renderer"
	plugin     target = "plugin"
	background target = "background process"
	decider    target = "decision model"
	chatter    target = "chat model"
	disk       target = "disk"
)

// fault has one of signal, spoil and folder.
type fault struct {
	name   string
	target target
	stalls bool

	signal syscall.Signal
	// spoil replaces a model's reply.
	spoil func(sound func() modeltest.Response) modeltest.Response
	// lasts gives the number of replies that are spoiled, for a trial's size.
	lasts [3]int
	// folder is the one that fills up.
	folder string
}

var faults = func() (all []fault) {
	for _, process := range []target{browser, plugin, background} {
		all = append(all,
			fault{name: "stalled " + string(process), target: process, signal: syscall.SIGSTOP, stalls: true},
			fault{name: "killed " + string(process), target: process, signal: syscall.SIGKILL})
	}
	for _, model := range []target{decider, chatter} {
		replying := func(how string, lasts [3]int, response modeltest.Response) fault {
			return fault{name: how + " " + string(model), target: model, lasts: lasts, spoil: func(func() modeltest.Response) modeltest.Response { return response }}
		}
		// Three failures outlast the retries.
		once, some, forever := [3]int{1, 1, 1}, [3]int{1, 3, 1e6}, [3]int{1e6, 1e6, 1e6}
		stalled := replying("stalled", once, modeltest.Hang())
		slow := replying("slow", once, trickle)
		stalled.stalls, slow.stalls = true, true
		all = append(all, stalled, slow,
			replying("killed", forever, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
			replying("huge reply of the", some, endless),
			replying("HTML from the", some, modeltest.Raw(http.StatusOK, "<!doctype html><h1>Sign in to the proxy</h1>")),
			fault{name: "cut-off reply of the " + string(model), target: model, lasts: some, spoil: cutOff})
	}
	return append(all,
		fault{name: "stalled renderer", target: renderer, signal: syscall.SIGSTOP, stalls: true},
		fault{name: "killed renderer", target: renderer, signal: syscall.SIGKILL},
		fault{name: "killed command", target: command, signal: syscall.SIGKILL},
		fault{name: "full project folder", target: disk, folder: projectFolder},
		fault{name: "full temporary folder", target: disk, folder: tempFolder})
}()

// trickle keeps a reply coming, too slowly ever to end.
func trickle(w http.ResponseWriter, r *http.Request) {
	for drip := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-drip:
			_, _ = w.Write([]byte(" "))
			_ = http.NewResponseController(w).Flush()
		case <-r.Context().Done():
			return
		}
	}
}

// endless sends for as long as the client reads.
func endless(w http.ResponseWriter, _ *http.Request) {
	chunk := []byte(strings.Repeat("[1,", modelhttp.MaxReplyBytes/64))
	for err := error(nil); err == nil; {
		_, err = w.Write(chunk)
	}
}

// cutOff drops the connection one byte before the end of a sound reply.
func cutOff(sound func() modeltest.Response) modeltest.Response {
	return func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		sound()(whole, r)
		w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()-1])
	}
}

const ballast = "ballast"

// mountSmallDisk needs a mount namespace.
func mountSmallDisk(folder string) error {
	return syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=48m")
}

// fill leaves a small disk with so many free pages.
func fill(folder string, pages int) error {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(folder, &stat); err != nil || stat.Blocks*uint64(stat.Bsize) > 64<<20 {
		return errors.New("only a small disk may be filled")
	}
	err := os.WriteFile(filepath.Join(folder, ballast), make([]byte, max(0, int(stat.Bavail)-pages)*int(stat.Bsize)), 0o600)
	if errors.Is(err, syscall.ENOSPC) { // the engine was writing too
		return nil
	}
	return err
}
