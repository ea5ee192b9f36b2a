package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/browser/cdp"
	"github.com/engine/engine/plugins/sdk/web"
)

// fileChooser is a page's request for files. It is never shown, and only browser.upload answers it.
type fileChooser struct {
	target   cdp.Session
	node     int
	multiple bool
}

func (s *Session) upload(ctx context.Context, args web.UploadArgs) (web.Outcome, error) {
	if len(args.Files) == 0 {
		return web.Outcome{}, action.Invalid("upload needs at least one file")
	}
	paths := make([]string, len(args.Files))
	for i, name := range args.Files {
		var err error
		if paths[i], err = s.uploadPath(name, isTrusted(ctx)); err != nil {
			return web.Outcome{}, err
		}
	}
	return s.perform(ctx, web.Consent{}, func(st *step) error {
		if err := st.clickOn(ctx, args.Ref, leftButton, 1, 0); err != nil {
			return err
		}
		var chooser *fileChooser
		asked, err := s.await(ctx, time.Now().Add(s.config.SettleCap), func() bool { chooser = s.chooser; return chooser != nil })
		switch {
		case err != nil:
			return err
		case !asked:
			st.verify = func() error {
				return action.Fail("no_file_chooser", "%s was clicked, but did not ask for a file", args.Ref)
			}
			return nil
		case len(paths) > 1 && !chooser.multiple:
			st.verify = func() error { return action.Fail("too_many_files", "%s takes one file", args.Ref) }
			return nil
		}
		return chooser.target.Call(ctx, proto.DOMSetFileInputFiles{Files: paths, BackendNodeID: proto.DOMBackendNodeID(chooser.node)}, nil)
	})
}

// uploadPath finds a file to upload. An untrusted caller is held to the upload
// folder, links included, and learns nothing about files outside it.
func (s *Session) uploadPath(name string, trusted bool) (string, error) {
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.config.UploadDir, name)
	}
	path, err := realPath(path)
	if !trusted {
		folder, folderErr := realPath(s.config.UploadDir)
		inside, relErr := filepath.Rel(folder, path)
		if s.config.UploadDir == "" || err != nil || folderErr != nil || relErr != nil || !filepath.IsLocal(inside) {
			return "", action.Fail("upload_refused", `%q is not a file in the upload folder; put it there, and name the folder in engine.hcl: browser { upload_dir = "uploads" }`, name)
		}
	}
	if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.Mode().IsRegular() {
		return "", action.Fail("no_such_file", "%q is not a file that can be uploaded", name)
	}
	return path, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (s *Session) download(ctx context.Context, args web.RefArgs) (web.Download, error) {
	s.locked(func() { s.happened.downloads = nil })
	outcome, err := s.click(ctx, web.ClickArgs{Ref: args.Ref})
	if err != nil {
		return web.Download{}, err
	}
	// A download may begin a moment after the page has come to rest.
	files, beginBy := outcome.Downloads, time.Now().Add(s.config.SettleCap)
	_, err = s.await(ctx, time.Now().Add(s.config.NavigationCap), func() bool {
		files, s.happened.downloads = append(files, s.happened.downloads...), nil
		return len(files) > 0 || len(s.downloads) == 0 && time.Now().After(beginBy)
	})
	if len(files) > 0 {
		return files[0], nil
	}
	failure := action.Fail("no_download", "%s was clicked, but no download finished", args.Ref)
	if err != nil {
		failure = action.Classify(s.explain(err))
	}
	failure.MayHaveActed = true
	return web.Download{}, failure
}

// finishDownload gives a file its suggested name, without replacing another. It needs mu.
func (s *Session) finishDownload(guid string, completed bool) {
	name := strings.TrimLeft(filepath.Base(s.vault.Mask(s.downloads[guid])), "./\\")
	delete(s.downloads, guid)
	path := filepath.Join(s.downloadDir, guid)
	info, err := os.Stat(path)
	if !completed || err != nil {
		record(&s.happened.failedRequests, s.quote("the download of "+name+" failed"))
		return
	}
	extension := filepath.Ext(name)
	for n, free := 2, name; n < 1000; n++ {
		if named := filepath.Join(s.downloadDir, free); os.Link(path, named) == nil {
			_ = os.Remove(path)
			path = named
			break
		}
		free = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), n, extension)
	}
	record(&s.happened.downloads, web.Download{Name: name, Path: path, Bytes: info.Size()})
}
