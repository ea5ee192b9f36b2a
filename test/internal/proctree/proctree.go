// Package proctree lists the processes that a test has started, from Linux's /proc.
package proctree

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Process is one that has not ended.
type Process struct {
	ID      int
	Command string
}

// Descendants lists those of this process, parents first.
func Descendants() (found []Process) {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat := read(id, "stat")
		var state string
		var parent int
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err == nil && state != "Z" {
			children[parent] = append(children[parent], id)
		}
	}
	for queue := children[os.Getpid()]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		found = append(found, Process{queue[0], strings.ReplaceAll(string(read(queue[0], "cmdline")), "\x00", " ")})
	}
	return found
}

// Memory gives the process's proportional set size in bytes, which counts a share of each shared page.
func (p Process) Memory() (size int) {
	_, rest, _ := strings.Cut(string(read(p.ID, "smaps_rollup")), "\nPss:")
	_, _ = fmt.Sscan(rest, &size)
	return size << 10
}

// read gives nothing for a process that has ended meanwhile.
func read(id int, file string) []byte {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id, file))
	return content
}
