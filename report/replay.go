package report

// Replay says what became of a scenario's recording in a run that replays.
type Replay struct {
	Kind   ReplayKind `json:"kind"`
	Misses []string   `json:"misses,omitempty"` // what did not fit, or why there was nothing to replay
	// Difference lists a healed run's moves: after "- " those that are gone, after "+ " those that are new.
	Difference []string `json:"difference,omitempty"`
}

// ReplayKind says how a verdict came about.
type ReplayKind string

// The kinds of replay.
const (
	Replayed ReplayKind = "replayed" // by the recording alone
	Healed   ReplayKind = "healed"   // after a miss, models brought it to a pass
	Missed   ReplayKind = "missed"   // there was no recording, or a miss did not end in a pass
)

// ReplayMark is "replayed" or "healed" for a scenario that was, and otherwise empty.
func (s Scenario) ReplayMark() string {
	if s.Replay == nil || s.Replay.Kind == Missed {
		return ""
	}
	return string(s.Replay.Kind)
}

// RecordingNotes says in lines what did not fit the recording, and what was written to it.
func (s Scenario) RecordingNotes() (notes []string) {
	if s.Replay != nil {
		for _, miss := range s.Replay.Misses {
			notes = append(notes, "miss: "+miss)
		}
		notes = append(notes, s.Replay.Difference...)
	}
	switch {
	case s.Recorded != "":
		notes = append(notes, "recorded in "+s.Recorded)
	case s.NotRecorded != "":
		notes = append(notes, "not recorded: "+s.NotRecorded)
	case s.ReplayMark() == string(Healed):
		notes = append(notes, "--update writes this to the recording")
	}
	return notes
}
