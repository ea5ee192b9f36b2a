// Package soak tests that long use of the root package leaks nothing. Run it with make test-soak.
package soak
