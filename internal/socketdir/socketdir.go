// Package socketdir picks folders for Unix sockets, whose whole path may have only about 100 bytes.
package socketdir

import "runtime"

// Parent returns the preferred folder, or /tmp if that is unset or leaves too little room below it.
// Chromium's socket needs the most: about 70 bytes.
func Parent(preferred string) string {
	if preferred != "" && len(preferred) <= 30 || runtime.GOOS == "windows" {
		return preferred
	}
	return "/tmp"
}
