package gate_test

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/engine/engine/gate"
)

func TestOffWinsAmongNestedFlows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all gate.Switches
		var directOff, toolOff, turnedOn, turnedOff bool
		for range rapid.IntRange(0, 4).Draw(t, "depth") {
			inner := gate.Switches{
				DirectOff: rapid.IntRange(0, 4).Draw(t, "direct") == 4, ToolOff: rapid.IntRange(0, 4).Draw(t, "tool") == 4,
				Shortcuts: rapid.MapOfN(rapid.SampledFrom([]string{"ours", "other"}), rapid.Bool(), 0, 2).Draw(t, "shortcuts"),
			}
			on, set := inner.Shortcuts["ours"]
			directOff, toolOff = directOff || inner.DirectOff, toolOff || inner.ToolOff
			turnedOn, turnedOff = turnedOn || on, turnedOff || set && !on

			outer, outerBefore, innerBefore := all, maps.Clone(all.Shortcuts), maps.Clone(inner.Shortcuts)
			all = outer.Within(inner)
			if !maps.Equal(outer.Shortcuts, outerBefore) || !maps.Equal(inner.Shortcuts, innerBefore) {
				t.Fatal("Within changed its operands")
			}
		}
		follows, enabled := rapid.SampledFrom([]gate.Switch{gate.Direct, gate.Tool}).Draw(t, "follows"), rapid.Bool().Draw(t, "enabled")
		var want gate.Reason
		switch {
		case follows == gate.Direct && directOff:
			want = gate.DirectOff
		case follows == gate.Tool && toolOff:
			want = gate.ToolOff
		case turnedOff, !enabled && !turnedOn:
			want = gate.Disabled
		}
		if got := all.Off("ours", follows, enabled); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAFlowWithoutSwitchesAllocatesNothing(t *testing.T) {
	outer := gate.Switches{Shortcuts: map[string]bool{"ours": false}}
	if n := testing.AllocsPerRun(10, func() { outer = outer.Within(gate.Switches{}) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
