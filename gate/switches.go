package gate

import "maps"

// Switch names the global switch that a decision follows.
type Switch string

// The global switches.
const (
	Direct Switch = "direct" // decision points
	Tool   Switch = "tool"   // the judge tool
)

// Switches say which decisions are asked. The zero value leaves all of them on.
type Switches struct {
	DirectOff, ToolOff bool
	// Shortcuts turns single decisions on or off, by name. The gate never changes the map.
	Shortcuts map[string]bool
}

// Within gives the switches inside a nested flow that sets inner. Off wins.
func (s Switches) Within(inner Switches) Switches {
	s.DirectOff = s.DirectOff || inner.DirectOff
	s.ToolOff = s.ToolOff || inner.ToolOff
	if len(inner.Shortcuts) == 0 {
		return s
	}
	merged := maps.Clone(inner.Shortcuts)
	for name, on := range s.Shortcuts {
		if _, set := merged[name]; !set || !on {
			merged[name] = on
		}
	}
	s.Shortcuts = merged
	return s
}

// Off says why a decision is switched off, or "" if it is on. A global switch
// beats a shortcut, which beats the decision's own enabled setting.
func (s Switches) Off(decision string, follows Switch, enabled bool) Reason {
	switch {
	case follows == Tool && s.ToolOff:
		return ToolOff
	case follows != Tool && s.DirectOff:
		return DirectOff
	}
	if on, set := s.Shortcuts[decision]; set {
		enabled = on
	}
	if !enabled {
		return Disabled
	}
	return ""
}
