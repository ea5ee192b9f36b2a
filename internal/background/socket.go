//go:build linux || darwin

package background

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/engine/engine/internal/socketdir"
)

// SocketPath gives the socket of a project's named session, in a folder that only the user can enter.
func SocketPath(project, name string) (string, error) {
	folder := filepath.Join(socketdir.Parent(os.Getenv("XDG_RUNTIME_DIR")), fmt.Sprint("engine-", os.Getuid()))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	info, err := os.Lstat(folder)
	if err != nil {
		return "", err
	}
	if !info.IsDir() || info.Mode().Perm() != 0o700 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return "", fmt.Errorf("%s is not a private folder of yours; remove it, or set XDG_RUNTIME_DIR to another", folder)
	}
	id := sha256.Sum256([]byte(project + "\x00" + name))
	return filepath.Join(folder, fmt.Sprintf("%x.sock", id[:8])), nil
}

// build tells this binary from the one that an upgrade puts in its place.
func build() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()), nil
}

// peerOf returns the process at the other end, or an error if it is another user's.
func peerOf(conn net.Conn) (pid int, err error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var uid int
	if controlErr := raw.Control(func(fd uintptr) { pid, uid, err = peerCredentials(int(fd)) }); controlErr != nil {
		return 0, controlErr
	}
	if err == nil && uid != os.Getuid() {
		err = fmt.Errorf("the session's socket is held by user %d", uid)
	}
	return pid, err
}
