// Package faults tests that the engine's binary survives failures of what it depends on. Run it with make test-faults.
package faults
