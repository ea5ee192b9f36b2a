package pluginhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/internal/wire"
)

// Description is all that a plugin says of itself. The lock file keeps it as JSON.
type Description struct {
	Name    string            `json:"name"`
	Version string            `json:"version"`
	Schemas []Schema          `json:"actions"`
	Files   map[string]string `json:"files,omitempty"` // flow files by name
}

// Schema describes one action.
type Schema struct {
	Name   string          `json:"name"`
	Doc    string          `json:"doc,omitempty"`
	Kind   action.Kind     `json:"kind,omitempty"`
	Calls  []string        `json:"calls,omitempty"`
	Args   json.RawMessage `json:"args"`
	Result json.RawMessage `json:"result"`
}

// Describe starts the plugin and asks what it offers.
func (p *Plugin) Describe(ctx context.Context) (*Description, error) {
	process, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer p.release(process)
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	said, err := process.Describe(ctx, &wire.DescribeRequest{})
	if err != nil {
		return nil, action.Break("plugin_start", "plugin %s did not describe itself: %v. %s", p.Name, err, process.output())
	}
	d := &Description{Name: said.GetName(), Version: said.GetVersion(), Files: said.GetFiles(), Schemas: []Schema{}}
	for _, a := range said.GetActions() {
		d.Schemas = append(d.Schemas, Schema{a.GetName(), a.GetDoc(), action.Kind(a.GetKind()), a.GetCalls(), a.GetArgsSchema(), a.GetResultSchema()})
	}
	return d, nil
}

var (
	// ValidName matches the name of a plugin or of one of its actions.
	ValidName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)
	// Reserved are the families of the engine's own actions.
	Reserved = []string{"browser", "chat", "decision", "exec", "file", "flow", "http", "human", "qa", "run", "session"}
)

// CheckName refuses a name that no plugin may have.
func CheckName(name string) error {
	if slices.Contains(Reserved, name) {
		return fmt.Errorf("a plugin cannot be named %q, as the engine's own actions are; rename it", name)
	} else if !ValidName.MatchString(name) {
		return fmt.Errorf("a plugin cannot be named %q; use lower-case letters, digits and underscores, starting with a letter", name)
	}
	return nil
}

// Actions gives the described actions, which cannot run until they are offered.
func (d *Description) Actions() (actions []action.Action, err error) {
	if err := CheckName(d.Name); err != nil {
		return nil, err
	}
	for i, schema := range d.Schemas {
		a := action.Action{Name: schema.Name, Doc: schema.Doc, Kind: schema.Kind, Calls: schema.Calls}
		switch {
		case !ValidName.MatchString(a.Name):
			err = errors.New("a name has lower-case letters, digits and underscores, and starts with a letter")
		case slices.ContainsFunc(d.Schemas[:i], func(other Schema) bool { return other.Name == a.Name }):
			err = errors.New("it has two of that name")
		case !slices.Contains([]action.Kind{action.Ordinary, action.ReadOnly, action.Check, action.Sealed}, a.Kind):
			err = fmt.Errorf("unknown kind %q", a.Kind)
		default:
			err = errors.Join(json.Unmarshal(schema.Args, &a.Args), json.Unmarshal(schema.Result, &a.Result))
		}
		if err != nil {
			return nil, action.Break("plugin_start", "plugin %s describes its action %q wrongly: %v", d.Name, a.Name, err)
		}
		actions = append(actions, a)
	}
	return actions, nil
}
