// Package page holds the scripts that run inside web pages.
package page

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
)

//go:embed *.js
var files embed.FS

// readerFiles are the modules of the isolated world, each after those that it needs at start-up.
var readerFiles = []string{"dom", "watch", "roles", "names", "context", "refs", "screen", "outline", "settle", "pointer", "fields", "api"}

// Tracker gives the script for the page's own world. channel is a random name
// that it shares with the reader.
func Tracker(channel string) string {
	return bundle(fmt.Sprintf("const CHANNEL=%q;", channel), "tracker")
}

// Reader gives the script for the isolated world. slack is the length of the
// longest secret, which the reader keeps past each size limit. Each call updates it.
func Reader(channel string, slack int) string {
	return bundle(fmt.Sprintf("const CHANNEL=%q;let SLACK=%d;", channel, slack), readerFiles...)
}

// bundle joins modules in one scope. So imports take one line each, are not
// renamed, and top-level names are unique across files.
func bundle(constants string, names ...string) string {
	moduleSyntax := regexp.MustCompile(`(?m)^(import .*|export )`)
	var script strings.Builder
	script.WriteString(`(()=>{"use strict";` + constants + "\n")
	for _, name := range names {
		source, err := files.ReadFile(name + ".js")
		if err != nil {
			panic(err) // the files are embedded
		}
		script.Write(moduleSyntax.ReplaceAll(source, nil))
	}
	return script.String() + "})()"
}
