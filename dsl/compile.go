package dsl

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Sources is everything that a program is made from.
type Sources struct {
	Files   []File
	Config  *Config             // may be nil
	Actions []*Action           // built-in and plugin actions; the program takes them over
	Types   map[string]cty.Type // type names such as browser.page
	// Entry, if it names a flow or action, leaves out the built-ins that neither it nor the project's files can reach.
	Entry string
}

type compiler struct {
	*reporter
	library
	types   map[string]cty.Type
	secrets map[string]Secret
	actions map[string]*Action

	declared  []*Action // flows and decisions, in file order
	shortcuts []reference
	// partial is set when a syntax error hid declarations, so that a name's absence proves nothing.
	partial bool

	checked  map[*Action]bool // false while its check is under way
	checking []*Action
}

// Compile checks the sources. It returns a program only if there is no problem.
func Compile(sources Sources) (*Program, Problems) {
	c := &compiler{
		reporter: newReporter(), types: sources.Types,
		library: library{unread: map[string]declaration{}, before: map[string][]string{}, needed: map[string]bool{}},
		actions: map[string]*Action{}, checked: map[*Action]bool{},
	}
	for _, action := range sources.Actions {
		c.actions[action.Name] = action
	}
	files := slices.Clone(sources.Files)
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(b.Origin, a.Origin) })
	for _, file := range files {
		if file.Origin == BuiltIn {
			c.index(file)
		} else {
			c.declare(file)
		}
	}
	c.need(sources.Entry)
	if c.need("flow." + sources.Entry); c.actions[sources.Entry] == nil && c.actions["flow."+sources.Entry] == nil {
		c.needAll()
	}
	if sources.Config != nil {
		c.configure(sources.Config)
	}
	for _, shortcut := range c.shortcuts {
		c.lookUp("decision."+shortcut.name, shortcut.at)
	}
	for i := 0; i < len(c.declared); i++ { // a check may read more built-ins
		c.check(c.declared[i], c.declared[i].Decl().Range)
	}
	c.placeDecisions()
	c.seal()
	if problems := c.problems(); len(problems) > 0 {
		return nil, problems
	}
	return &Program{Actions: c.actions}, nil
}

// declare reads a file's flows and decisions. Files come built-in first, so a later origin replaces an earlier.
func (c *compiler) declare(file File) {
	body, whole := c.parse(file)
	c.partial = c.partial || !whole
	c.dropMisplaced(body, configShape, "engine.hcl")
	c.declareBlocks(body, file.Origin)
}

func (c *compiler) declareBlocks(body *hclsyntax.Body, origin Origin) {
	_, blocks := c.content(body, "A flow file", body.SrcRange, fileShape)
	for _, block := range blocks {
		decode := c.decodeFlow
		if block.Type == "decision" {
			decode = c.decodeDecision
		}
		action := decode(block, origin)
		c.need(action.Name)
		if earlier := c.actions[action.Name]; earlier != nil && earlier.Decl() != nil {
			if earlier.Decl().Origin == origin {
				c.claim(names{block.Labels[0]: earlier.Decl().Range}, block.Type, block.Labels[0], block.DefRange())
				continue
			}
			action.Decl().replaces = earlier
		}
		c.actions[action.Name] = action
		c.declared = append(c.declared, action)
	}
}

func (c *compiler) configure(config *Config) {
	maps.Copy(c.texts, config.texts)
	c.secrets, c.partial = config.Secrets, c.partial || config.partial
	for _, override := range config.overrides {
		switch target := c.lookUp(override.name, override.at); {
		case target == nil:
		case target.Flow != nil:
			c.decodeSwitches(&target.Flow.Switches, override.attrs)
		default:
			c.decodeGate(target.Decision, override.attrs)
		}
	}
}

// lookUp finds an action by its full name. It reports an unknown one and returns nil.
func (c *compiler) lookUp(name string, at hcl.Range) *Action {
	c.need(name)
	if action := c.actions[name]; action != nil {
		return action
	}
	c.needAll()
	family, _, _ := strings.Cut(name, ".")
	if c.partial && (family == "flow" || family == "decision") {
		return nil
	}
	advice := ""
	if len(c.diags) < maxProblemsShown { // a suggestion looks at every name
		advice = Suggest(name, maps.Keys(c.actions))
	}
	for _, prefix := range []string{"flow.", "decision."} {
		if c.actions[prefix+name] != nil {
			advice = Suggest(prefix+name, slices.Values([]string{prefix + name}))
		}
	}
	c.report(at, "Unknown action", "There is no %q. %s", name, cmp.Or(advice, "`engine list` shows what there is."))
	return nil
}

// check checks a flow or decision once, and so completes its signature. It
// returns false, and reports the cycle, if the check of the same one led here.
func (c *compiler) check(action *Action, usedAt hcl.Range) bool {
	done, started := c.checked[action]
	if done || action.Decl() == nil {
		return true
	}
	if started {
		var cycle []string
		for _, member := range c.checking[slices.Index(c.checking, action):] {
			cycle = append(cycle, member.Name)
		}
		c.report(usedAt, "Cycle", "%s → %s. A flow or decision cannot use itself; repeat work with for_each or retry.", strings.Join(cycle, " → "), action.Name)
		return false
	}
	c.checked[action], c.checking = false, append(c.checking, action)
	if action.Flow != nil {
		c.checkFlow(action.Flow)
	} else {
		c.checkDecision(action.Decision)
	}
	c.checked[action], c.checking = true, c.checking[:len(c.checking)-1]
	return true
}

// resolve finds an action and completes its signature. It returns nil after reporting a problem.
func (c *compiler) resolve(name string, at hcl.Range) *Action {
	if action := c.lookUp(name, at); action != nil && c.check(action, at) {
		return action
	}
	return nil
}

func (c *compiler) placeDecisions() {
	var standing []*Decision
	for _, action := range c.declared {
		if d := action.Decision; d != nil && d.Before != nil && c.actions[action.Name] == action {
			standing = append(standing, d)
		}
	}
	slices.SortFunc(standing, func(a, b *Decision) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Name, b.Name))
	})
	for _, d := range standing {
		d.Before.Decisions = append(d.Before.Decisions, d)
	}
}
