//go:build linux

package faults

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
)

// trialVariable carries a trial to the process that runs it.
const trialVariable = "ENGINE_FAULT_TRIAL"

// trial is one workload under one fault.
type trial struct {
	Workload, Fault string
	// Point counts the events at which the fault's target is there. The fault strikes at this one.
	Point int
	// Size picks how long the fault lasts, how much room it leaves, or which plugin it strikes.
	Size     int
	Binaries string
}

func TestFaults(t *testing.T) {
	if os.Getenv("ENGINE_TEST_FAULTS") == "" {
		t.Skip("run make test-faults")
	}
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("FAULT_SEED"), "1"), 10, 64)
	if err != nil {
		t.Fatal("FAULT_SEED:", err)
	} else if seed == 0 {
		seed = rand.Uint64N(1e9) + 1
	}
	fmt.Printf("FAULT_SEED=%d\n", seed)
	binaries := t.TempDir()
	if out, err := exec.Command("sh", "-c", `go build -o "$0/engine" ../../cmd/engine && go build -o "$0/probe" ../../internal/probe/cmd`, binaries).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	// Trials take turns, or they would starve each other. Those that stall have their own, so that their waits begin early.
	turns := map[bool]chan struct{}{false: make(chan struct{}, 2), true: make(chan struct{}, 2)}
	for _, work := range workloads {
		var events map[target]int
		t.Run(work.name+"/no_fault", func(t *testing.T) {
			w := newWorld(t, trial{Binaries: binaries}, fault{})
			w.run(work)
			events = w.events
			w.end()
		})
		for _, f := range faults {
			name := work.name + "/" + f.name
			hash := fnv.New64()
			hash.Write([]byte(name))
			random := rand.New(rand.NewPCG(seed, hash.Sum64()))
			// A run with a browser is dear, so the seed picks half of the models' faults for it.
			if !work.meets(f.target) || f.spoil != nil && work.meets(browser) && random.IntN(2) == 0 {
				continue
			}
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if events[f.target] == 0 {
					t.Fatalf("the run with no fault never met the %s; a -run pattern must include no_fault", f.target)
				}
				runApart(t, trial{work.name, f.name, 1 + random.IntN(events[f.target]), random.IntN(3), binaries}, f, turns[f.stalls])
			})
		}
	}
}

// runApart gives a trial a process of its own, whose descendants are exactly what the trial started.
// Its turn ends when it closes its standard input.
func runApart(t *testing.T, tr trial, f fault, turns chan struct{}) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "turn"), os.NewFile(uintptr(ends[1]), "turn")
	defer ours.Close()
	encoded, _ := json.Marshal(tr)
	cmd := exec.Command(os.Args[0], "-test.run=^TestTrial$")
	cmd.Env = append(os.Environ(), trialVariable+"="+string(encoded))
	if f.folder != "" { // a mount namespace, for a small disk that nobody else sees
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
	}
	var out bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs, &out, &out
	turns <- struct{}{}
	err = cmd.Start()
	theirs.Close()
	_, _ = io.Copy(io.Discard, ours)
	if <-turns; err != nil {
		t.Fatalf("%v; a full disk needs user namespaces", err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("at event %d, size %d: %v\n%s", tr.Point, tr.Size, err, &out)
	}
}

func TestTrial(t *testing.T) {
	var tr trial
	if json.Unmarshal([]byte(os.Getenv(trialVariable)), &tr) != nil {
		t.Skip("TestFaults runs it")
	}
	for _, work := range workloads {
		for _, f := range faults {
			if work.name != tr.Workload || f.name != tr.Fault {
				continue
			}
			w := newWorld(t, tr, f)
			if w.run(work); !w.hasStruck() {
				t.Error("the fault never struck")
			}
			w.mend()
			w.checkFiles()
			w.forget()
			w.run(work)
			w.end()
		}
	}
}
