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
	Tests   []File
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

	declared  []*Action       // flows and decisions, in file order
	mentioned []reference     // decisions that settings name
	compared  []reference     // those among them that are shadowed or audited
	enabled   map[string]bool // those that the project switches on by name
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
		actions: map[string]*Action{}, checked: map[*Action]bool{}, enabled: map[string]bool{},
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
	program := &Program{Actions: c.actions, texts: c.texts}
	for _, file := range sources.Tests {
		program.Tests = append(program.Tests, c.decodeTests(file)...)
	}
	for _, named := range c.mentioned {
		c.lookUp("decision."+named.name, named.at)
	}
	for i := 0; i < len(c.declared); i++ { // a check may read more built-ins
		c.check(c.declared[i], c.declared[i].Decl().Range)
	}
	c.placeDecisions()
	c.seal(program)
	c.checkComparisons()
	if problems := c.problems(); len(problems) > 0 {
		return nil, problems
	}
	return program, nil
}

// declare reads a file's flows and decisions. Files come built-in first, so a later origin replaces an earlier.
func (c *compiler) declare(file File) {
	body, whole := c.parse(file)
	c.partial = c.partial || !whole
	c.dropMisplaced(body, configShape, "engine.hcl")
	c.dropMisplaced(body, shape{blocks: map[string][]string{"test": nil}}, "a file whose name ends in .test.hcl")
	c.declareBlocks(body, file)
}

func (c *compiler) declareBlocks(body *hclsyntax.Body, file File) {
	_, blocks := c.content(body, "A flow file", body.SrcRange, fileShape)
	for _, block := range blocks {
		decode := c.decodeFlow
		if block.Type == "decision" {
			decode = c.decodeDecision
		}
		action := decode(block, file.Origin)
		action.Decl().Plugin = file.Plugin
		c.need(action.Name)
		if earlier := c.actions[action.Name]; earlier != nil && earlier.Decl() != nil {
			if file.Origin == FromPlugin && earlier.Decl().Origin == BuiltIn {
				c.report(block.DefRange(), "Plugin replaces a built-in", "Only the project may replace the built-in %s. The plugin must give this another name.", action.Name)
				continue
			}
			if earlier.Decl().Origin == file.Origin {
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
			target.Flow.Repeatable = setting(c.reporter, override.attrs["repeatable"], target.Flow.Repeatable)
			c.decodeTrials(&target.Flow.Trials, override.attrs)
		default:
			d := target.Decision
			c.decodeGate(d, override.attrs)
			c.enabled[d.Name] = override.attrs["enabled"] != nil && d.Enabled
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

// named resolves an attribute that names an action. It returns nil after reporting a problem.
func (c *compiler) named(attr *hcl.Attribute, example string) *Action {
	name := dottedName(attr.Expr)
	if name == "" {
		c.report(attr.Expr.Range(), "Action name required", "Name the action without quotes, as in %s.", example)
		return nil
	}
	return c.resolve(name, attr.Expr.Range())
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
		owner, _, _ := strings.Cut(d.Before.Name, ".")
		if decl := d.Before.Decl(); decl != nil {
			owner = decl.Plugin
		}
		if d.Guest = d.Origin == FromPlugin && owner != d.Plugin; d.Guest {
			d.Enabled = c.enabled[d.Name]
		}
		d.Before.Decisions = append(d.Before.Decisions, d)
	}
}
