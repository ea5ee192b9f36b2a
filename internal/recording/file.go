package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"go.yaml.in/yaml/v3"

	"github.com/engine/engine/internal/textfile"
	"github.com/engine/engine/plugins/sdk/qa"
)

const extension = ".yaml"

// Folder gives the folder beside a plan that holds its recordings.
func Folder(plan string) string {
	return strings.TrimSuffix(plan, filepath.Ext(plan)) + ".recordings"
}

var separators = regexp.MustCompile(`[^\pL\pM\pN]+`)

// Names gives out file names, without an extension, that are safe on any system.
type Names map[string]bool

// For makes a name of a title. One that is taken gets a number.
func (taken Names) For(title string) string {
	stem := strings.Trim(fmt.Sprintf("%.50s", separators.ReplaceAllString(strings.ToLower(title), "-")), "-")
	if stem == "" {
		stem = "untitled"
	}
	name := stem
	for n := 2; taken[name]; n++ {
		name = fmt.Sprint(stem, "-", n)
	}
	taken[name] = true
	return name
}

// Path gives the file of a plan's recording.
func Path(plan, name string) string { return filepath.Join(Folder(plan), name+extension) }

// Read parses a file. It does not Check it.
func Read(path string) (r Recording, err error) {
	content, err := textfile.Read(path)
	if err != nil {
		return r, err
	}
	if len(content) > textfile.MaxSize {
		return r, fmt.Errorf("it is larger than %d MiB", textfile.MaxSize>>20)
	}
	// The version comes first, since another one may have other fields.
	var head struct{ Version int }
	if err := yaml.Unmarshal(content, &head); err != nil {
		return r, err
	}
	if head.Version != Version {
		return r, fmt.Errorf("its version is %d, and this engine reads version %d", head.Version, Version)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(&r); err != nil {
		return r, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return r, errors.New("it holds more than one YAML document")
	}
	return r, nil
}

// Write replaces a file in one step.
func (r Recording) Write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return textfile.Replace(path, encode(r))
}

func encode(value any) []byte {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(value) // plain structs, into memory
	return text.Bytes()
}

// Equal reports whether two recordings would be written alike.
func (r Recording) Equal(other Recording) bool { return bytes.Equal(encode(r), encode(other)) }

// Difference lists the moves that are gone, after "- ", and those that are new, after "+ ".
func Difference(before, after Recording) (lines []string) {
	changes := diff.Diff("before", listing(before.moves()), "after", listing(after.moves()))
	for line := range strings.Lines(string(changes)) {
		if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "+ ") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func listing(moves []qa.Move) (text []byte) {
	for _, move := range moves {
		text = fmt.Appendf(text, " %s", move)
		if move.Page != "" {
			text = fmt.Appendf(text, " on %s", move.Page)
		}
		if move.Do == qa.DoVerify {
			text = fmt.Appendf(text, " with %s", strings.Join(strings.Fields(string(encode(struct {
				Heading string     `yaml:",omitempty"`
				Checks  []qa.Check `yaml:",flow"`
			}{move.Heading, move.Checks}))), " "))
		}
		text = append(text, '\n')
	}
	return text
}

// Prune removes a plan's recordings but for those at some paths. It leaves every other kind of file.
func Prune(plan string, keep []string) error {
	entries, _ := os.ReadDir(Folder(plan)) // there may be none
	var problems []error
	for _, entry := range entries {
		path := filepath.Join(Folder(plan), entry.Name())
		if filepath.Ext(path) != extension || slices.Contains(keep, path) {
			continue
		}
		if r, err := Read(path); err == nil && r.Fingerprint != "" {
			problems = append(problems, os.Remove(path))
		}
	}
	return errors.Join(problems...)
}
