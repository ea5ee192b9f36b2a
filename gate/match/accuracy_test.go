package match_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/engine/engine/internal/modeltest"
)

type elementChoice struct {
	instruction    string
	names, options []string
	correct        []int
	heldOut        bool // not looked at while the rules were written
}

// namesItsControl is true when the name of a correct option stands in the instruction.
func (c elementChoice) namesItsControl() bool {
	return slices.ContainsFunc(c.correct, func(i int) bool {
		name := regexp.MustCompile(`(?i)(^|[^\pL\pN])` + regexp.QuoteMeta(c.names[i]) + `($|[^\pL\pN])`)
		return c.names[i] != "" && name.MatchString(c.instruction)
	})
}

func miniwob(t *testing.T) (choices []elementChoice) {
	for i, row := range modeltest.Rows[struct {
		Goal    string
		Options []struct{ Role, Name, Text string }
		Correct []int
	}](t, "miniwob/element-choice.jsonl") {
		c := elementChoice{instruction: row.Goal, correct: row.Correct, heldOut: i%2 == 1}
		for _, option := range row.Options {
			name := cmp.Or(option.Name, option.Text)
			c.names = append(c.names, name)
			c.options = append(c.options, strings.TrimPrefix(option.Role+" "+name+" ()", "generic "))
		}
		choices = append(choices, c)
	}
	return choices
}

func laya(t *testing.T) (choices []elementChoice) {
	for _, row := range modeltest.Rows[struct {
		Variant, Instruction string
		Options              []string
		Gold                 int
	}](t, "laya-ui-choice/todo.jsonl") {
		c := elementChoice{instruction: row.Instruction, correct: []int{row.Gold}, heldOut: row.Variant != "A" && row.Variant != "C"}
		for _, option := range row.Options {
			parts := append(strings.Split(option, "'"), "", "", "") // role 'name' in 'context'
			c.names = append(c.names, parts[1])
			c.options = append(c.options, parts[0]+parts[1]+" ("+parts[3]+")")
		}
		choices = append(choices, c)
	}
	return choices
}

func TestAccuracyOnElementChoices(t *testing.T) {
	for _, heldOut := range []bool{false, true} {
		var rows, approvals, right, named, namedApprovals int
		for _, c := range slices.Concat(miniwob(t), laya(t)) {
			if c.heldOut != heldOut {
				continue
			}
			got := choose(t, c.instruction, c.options)
			rows++
			approvals += count(got >= 0)
			right += count(slices.Contains(c.correct, got))
			named += count(c.namesItsControl())
			namedApprovals += count(c.namesItsControl() && got >= 0)
		}
		t.Logf("held out %v: %d rows, %d approved, %d of them right; %d approved of the %d that name their control", heldOut, rows, approvals, right, namedApprovals, named)
		if named == 0 || right*100 < approvals*99 || namedApprovals*100 < named*80 {
			t.Error("want 99% of approvals right, and 80% of named controls approved")
		}
	}
}

// With the right controls removed, any approval is wrong. match ignores case and punctuation,
// so it takes "Submit" for a missing "submit". It must take nothing else.
func TestAccuracyWithoutTheRightControl(t *testing.T) {
	var rows, approvals int
	for _, c := range slices.Concat(miniwob(t), laya(t)) {
		var wrong []string
		for i, option := range c.options {
			if !slices.Contains(c.correct, i) {
				wrong = append(wrong, option)
			}
		}
		if len(wrong) == 0 {
			continue
		}
		rows++
		if got := choose(t, c.instruction, wrong); got >= 0 {
			approvals++
			if !strings.EqualFold(strings.ReplaceAll(wrong[got], ".", ""), strings.ReplaceAll(c.options[c.correct[0]], ".", "")) {
				t.Errorf("%s: approved %q", c.instruction, wrong[got])
			}
		}
	}
	t.Logf("%d rows, %d approved", rows, approvals)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
