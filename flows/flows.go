// Package flows holds the built-in flows and decisions. A project replaces one
// by declaring a flow or decision of the same name.
package flows

import "embed"

// Files are the built-in .hcl files.
//
//go:embed *.hcl
var Files embed.FS
