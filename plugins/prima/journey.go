package prima

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/engine/engine/plugins/sdk"
	"github.com/engine/engine/plugins/sdk/web"
)

// Resumption is how a caller goes on from a hand-back.
type Resumption struct {
	Values  map[string]string `json:"values,omitempty" jsonschema:"texts for fields, by the field's name or ref"`
	Resume  bool              `json:"resume,omitempty" jsonschema:"go on from a hand-back, with its history"`
	Click   string            `json:"click,omitempty" jsonschema:"the ref to click next"`
	Confirm string            `json:"confirm,omitempty" jsonschema:"the ref that the user has agreed to"`
}

type browseArgs struct {
	Goal string `json:"goal"`
	Resumption
}

type doArgs struct {
	Instructions []string `json:"instructions"`
	Resumption
}

// arrival is the result of a journey.
type arrival struct {
	URL   string   `json:"url"`
	Title string   `json:"title"`
	Steps []string `json:"steps"`
	// Opinion is what the chat model read from the last page.
	Opinion string `json:"opinion"`
	// UnusedValues names the given values that went into no field.
	UnusedValues []string `json:"unused_values,omitempty"`
}

// memory is what the session keeps of a journey between commands.
type memory struct {
	Goals   []string          `json:"goals"`
	Met     int               `json:"met"`     // how many of them
	History []string          `json:"history"` // of all of them
	Made    []string          `json:"made"`    // the operations, for the current one
	Values  map[string]string `json:"values"`  // those not yet typed
	// Pending is the move that awaits the user's consent.
	Pending *step `json:"pending"`
	// Sent is the move whose result has not come. It is kept before its input leaves, so that no resumption repeats it.
	Sent *step `json:"sent"`
}

const memoryKey = "prima.journey"

// journey is the work toward one goal, or through a list of instructions.
type journey struct {
	memory
	instructed bool // the goals are instructions: each must be carried out, on the control that it names
	status     sdk.Status
	page       web.Page
	opinion    string
	inexact    string // why the current instruction could not be followed literally
}

func browse(ctx context.Context, in browseArgs) (arrival, error) {
	return travel(ctx, &journey{memory: memory{Goals: []string{in.Goal}}}, in.Resumption)
}

func do(ctx context.Context, in doArgs) (arrival, error) {
	return travel(ctx, &journey{memory: memory{Goals: in.Instructions}, instructed: true}, in.Resumption)
}

func travel(ctx context.Context, j *journey, in Resumption) (_ arrival, err error) {
	if len(j.Goals) == 0 || slices.Contains(j.Goals, "") {
		return arrival{}, sdk.Fail("no_goal", "Say what to do.")
	}
	if j.status, err = sdk.RunStatus(ctx); err != nil {
		return arrival{}, err
	}
	if err := j.read(ctx); err != nil {
		return arrival{}, err
	}
	if j.page.URL == "about:blank" && len(j.page.Controls) == 0 {
		return arrival{}, sdk.Fail("no_page", "No page is open. Open a full URL first.")
	}
	if err := j.resume(ctx, in); err != nil {
		return arrival{}, err
	}
	for j.Met < len(j.Goals) {
		if err := j.pursue(ctx); err != nil {
			return arrival{}, err
		}
		j.Met, j.Made = j.Met+1, nil
		if err := j.remember(ctx); err != nil {
			return arrival{}, err
		}
	}
	return arrival{URL: j.page.URL, Title: j.page.Title, Steps: j.History, Opinion: j.opinion, UnusedValues: j.unusedValues()}, nil
}

func (j *journey) goal() string { return j.Goals[j.Met] }

func (j *journey) unusedValues() []string { return slices.Sorted(maps.Keys(j.Values)) }

func (j *journey) read(ctx context.Context) (err error) {
	j.page, err = sdk.Call[web.Page](ctx, "browser.read", web.ReadArgs{})
	return err
}

func (j *journey) note(ctx context.Context, format string, args ...any) {
	j.History = append(j.History, fmt.Sprintf(format, args...))
	sdk.Progress(ctx, format, args...)
}

func (j *journey) remember(ctx context.Context) error {
	_, err := sdk.Call[any](ctx, "session.remember", map[string]any{"key": memoryKey, "value": j.memory})
	return err
}

// resume takes up an earlier journey to the same goals, and makes the move that the caller names.
func (j *journey) resume(ctx context.Context, in Resumption) error {
	if in.Resume {
		earlier, err := sdk.Call[memory](ctx, "session.recall", map[string]string{"key": memoryKey})
		if err != nil {
			return err
		}
		if !slices.Equal(earlier.Goals, j.Goals) || earlier.Met == len(j.Goals) {
			return sdk.Fail("nothing_to_resume", "This session has no unfinished work toward that goal. Start it anew.")
		}
		j.memory = earlier
	}
	if j.Values == nil {
		j.Values = map[string]string{}
	}
	maps.Copy(j.Values, in.Values)

	// Consent is used up now, whatever comes of it.
	pending, sent := j.Pending, j.Sent
	j.Pending, j.Sent = nil, nil
	if sent != nil {
		j.Made = append(j.Made, sent.Operation)
		j.note(ctx, "%s; interrupted, so its effect is not known", sent)
	}
	if err := j.remember(ctx); err != nil {
		return err
	}
	switch {
	case sent != nil && in.Click == "":
		return j.handBack(ctx, "interrupted", Resumption{}, "The last run ended as it %s. That may have taken effect, so it is not repeated. Read the page, and go on only if it did.", sent)
	case in.Confirm != "":
		if pending == nil || pending.Control.Ref != in.Confirm || !j.stillMeans(ctx, *pending) {
			return sdk.Fail("stale", "Nothing awaits consent for %q on this page. Consent is for one control on one page, so nothing was done.", in.Confirm)
		}
		return j.performWithConsent(ctx, *pending, grounds{agreed: true})
	case in.Click != "":
		return j.carryOut(ctx, move{Operation: click, Ref: in.Click})
	}
	return nil
}

// stillMeans reports whether a step's control is the same one, on the same page, as when consent was asked.
func (j *journey) stillMeans(ctx context.Context, s step) bool {
	now, err := j.control(ctx, s.Control.Ref)
	return err == nil && j.page.URL == s.URL && now.Name == s.Control.Name && now.Context == s.Control.Context
}

// handBackResult is the page, and the arguments that go on from it.
func (j *journey) handBackResult(next Resumption) map[string]any {
	next.Resume = true
	return map[string]any{
		"url": j.page.URL, "title": j.page.Title, "text": j.page.Text, "controls": j.page.Controls, "steps": j.History, "resume": next,
		"unused_values": j.unusedValues(),
	}
}

func (j *journey) handBack(ctx context.Context, reason string, next Resumption, format string, args ...any) error {
	if err := j.remember(ctx); err != nil {
		return err
	}
	return sdk.HandBack(reason, fmt.Sprintf(format, args...), j.handBackResult(next))
}
