// Package suite runs test plans: it selects scenarios, gives each a browser
// context, runs the flow qa and the plans' hooks, and collects the report.
package suite

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/knowledge"
	"github.com/engine/engine/internal/plan"
	"github.com/engine/engine/internal/recording"
	"github.com/engine/engine/internal/secret"
	"github.com/engine/engine/internal/textfile"
	"github.com/engine/engine/plugins/sdk/qa"
	"github.com/engine/engine/report"
)

// Work is test plans, read and tied to a site.
type Work struct {
	Order
	Knowledge *knowledge.Base

	plans  []plan.Plan // every URL in them is absolute
	files  []string
	stored map[spot]*stored
	shard  *report.Shard       // nil for a whole run
	left   map[string][]string // the titles that are not selected, by file
}

// Load reads plans, or folders of them, and the knowledge folder. It reports all their mistakes at once.
func Load(paths []string, knowledgeDir, site string, warn func(string)) (*Work, error) {
	w := &Work{Order: Order{Site: site, Marker: "qa1" + strings.ToLower(rand.Text()[:7])}}
	var warnings []string
	var err error
	w.Knowledge, warnings, err = knowledge.Load(knowledgeDir)
	problems := []error{err}
	w.files, err = planFiles(paths)
	problems = append(problems, err)
	for _, file := range w.files {
		plans, more, err := plan.Read(file)
		w.plans, warnings, problems = append(w.plans, plans...), append(warnings, more...), append(problems, err)
	}
	for _, warning := range warnings {
		warn(warning)
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	w.nameRecordings()
	w.Variables = w.named("env")
	return w, w.resolveURLs()
}

// planFiles lists the named files, and the Markdown files in the named folders, each once.
func planFiles(paths []string) (files []string, err error) {
	for _, root := range paths {
		found := false
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (path == root || strings.EqualFold(filepath.Ext(path), ".md") && entry.Name()[0] != '.') {
				if found = true; !slices.Contains(files, filepath.Clean(path)) {
					files = append(files, filepath.Clean(path))
				}
			}
			return err
		})
		if err != nil || !found {
			return nil, fmt.Errorf("no plan at %s; name a Markdown file, or a folder of them", root)
		}
	}
	return files, nil
}

// resolveURLs makes each plan's and scenario's URL absolute. Without a site, the first full URL gives it.
func (w *Work) resolveURLs() error {
	if w.Site != "" && secret.Origin(w.Site) == "" {
		return fmt.Errorf("the site %q is not a full URL; start it with http:// or https://", w.Site)
	}
	for i := range w.plans {
		p := &w.plans[i]
		if w.Site == "" {
			w.Site = fullURL(p)
		}
		var err error
		if p.URL, err = w.resolve(w.Site, p.URL); err != nil {
			return fmt.Errorf("%s:%d: %w", p.File, p.Line, err)
		}
		for j := range p.Scenarios {
			s := &p.Scenarios[j]
			if s.URL, err = w.resolve(p.URL, s.URL); err != nil {
				return fmt.Errorf("%s:%d: %w", p.File, s.Line, err)
			}
		}
	}
	return nil
}

func fullURL(p *plan.Plan) string {
	address := p.URL
	for _, s := range p.Scenarios {
		address = cmp.Or(address, s.URL)
	}
	return secret.Origin(address)
}

func (w *Work) resolve(base, written string) (string, error) {
	if base == "" {
		return "", errors.New("the plan gives no full URL; name the site with --url")
	}
	from, _ := url.Parse(base) // it has an origin, so it parses
	to, err := from.Parse(strings.ReplaceAll(written, "${marker}", w.Marker))
	if err != nil || secret.Origin(to.String()) == "" || strings.Contains(written, "${env.") {
		return "", fmt.Errorf("%q is not a start URL; write a path such as /shop, and name the site with --url", written)
	}
	return to.String(), nil
}

// expand turns ${env.NAME} and ${secret.NAME} into placeholders, and ${marker} into the run's marker.
func (o Order) expand(text string) string {
	return textfile.Variables.ReplaceAllStringFunc(text, func(variable string) string {
		if name := textfile.Variables.FindStringSubmatch(variable)[2]; name != "" {
			return secret.Placeholder(name)
		}
		return o.Marker
	})
}

func scenarioText(s plan.Scenario, expand func(string) string) qa.Scenario {
	all := func(texts []string) []string {
		expanded := make([]string, len(texts))
		for i, text := range texts {
			expanded[i] = expand(text)
		}
		return expanded
	}
	return qa.Scenario{Title: expand(s.Title), Notes: expand(s.Notes), Steps: all(s.Steps), Expected: all(s.Expected)}
}

// named lists the names used with one kind of variable, env or secret.
func (w *Work) named(kind string) []string {
	texts := w.Knowledge.Texts()
	for _, p := range w.plans {
		for _, s := range p.Scenarios {
			texts = append(texts, scenarioText(s, strings.Clone).String())
		}
	}
	return Named(kind, texts)
}

// Named lists the names that texts use with one kind of variable, env or secret.
func Named(kind string, texts []string) []string {
	names := map[string]bool{}
	for _, groups := range textfile.Variables.FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		if groups[1] == kind {
			names[groups[2]] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// Secrets are the environment variables that the plans and the knowledge name, each for the site under test.
func (o Order) Secrets() []secret.Secret {
	var secrets []secret.Secret
	for _, name := range o.Variables {
		secrets = append(secrets, secret.Secret{Name: name, Env: name, Origins: []string{secret.Origin(o.Site)}})
	}
	return secrets
}

// Check reports the flows and secrets that the plans name and the project lacks.
func (w *Work) Check(program *dsl.Program, config *dsl.Config) error {
	var problems []error
	for _, name := range w.named("secret") {
		if _, ok := config.Secrets[name]; !ok {
			problems = append(problems, fmt.Errorf("${secret.%s} names no secret block of engine.hcl. %s", name, dsl.Suggest(name, maps.Keys(config.Secrets))))
		}
	}
	for _, p := range w.plans {
		hooks := slices.Concat(p.Setup, p.Teardown)
		for _, s := range p.Scenarios {
			hooks = slices.Concat(hooks, s.Setup, s.Teardown)
		}
		for _, hook := range hooks {
			if err := checkHook(program, hook.Flow); err != nil {
				problems = append(problems, fmt.Errorf("%s:%d: %w", p.File, hook.Line, err))
			}
		}
	}
	return errors.Join(problems...)
}

func checkHook(program *dsl.Program, name string) error {
	flow := program.Actions["flow."+name]
	if flow == nil {
		return fmt.Errorf("there is no flow %q. %s", name, cmp.Or(dsl.Suggest(name, slices.Values(program.FlowNames())), "Declare it in the project's flows/ folder."))
	}
	for _, param := range flow.Params {
		if param.Required() && param.Name != "url" && param.Name != "marker" {
			return fmt.Errorf("the flow %q needs the input %q, but a setup or teardown gets only url and marker; give it a default", name, param.Name)
		}
	}
	return nil
}

// Select keeps the scenarios whose title matches, and of those one shard. Nil and 0 keep all.
// Shards can be merged only if they were given the same settings.
func (w *Work) Select(grep *regexp.Regexp, shard, shards int, settings string) {
	var matched []string
	w.left = map[string][]string{}
	for i, p := range w.plans {
		w.plans[i].Scenarios = slices.DeleteFunc(p.Scenarios, func(s plan.Scenario) bool {
			selected := grep == nil || grep.MatchString(s.Title)
			if selected {
				matched = append(matched, w.fingerprint(s))
				selected = shards == 0 || (len(matched)-1)%shards == shard-1
			}
			if !selected {
				w.left[p.File] = append(w.left[p.File], s.Title)
			}
			return !selected
		})
	}
	if shards > 0 {
		w.shard = &report.Shard{Index: shard, Count: shards, Selected: len(matched), Selection: recording.Digest(append(matched, settings)...)}
	}
	w.plans = slices.DeleteFunc(w.plans, func(p plan.Plan) bool { return len(p.Scenarios) == 0 })
}
