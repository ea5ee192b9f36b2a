// Package evaluate measures decision models on labelled cases, and finds thresholds with a bounded error.
package evaluate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/gate"
	"github.com/engine/engine/internal/batch"
	"github.com/engine/engine/internal/journal"
	"github.com/engine/engine/internal/rows"
	"github.com/engine/engine/internal/textfile"
)

// MaxCases bounds a file of cases, which is held in memory.
const MaxCases = 200_000

// Case is a decision as the gate gets it, and what is right.
type Case struct {
	Line     int
	Decision gate.Decision
	// Expected has an option's index for each question: 0 for a true statement, and gate.NoAnswer for a false one or for none.
	Expected []int
	// Right stands in for Expected where only the recorded answer was judged.
	Right *bool

	RecordedModel, RecordedVersion string
	Picks                          []gate.Pick
}

// Source says how to read cases.
type Source struct {
	Path     string
	Decision *dsl.Decision
	// Recorded cases hold the answers of a model, which is then not asked.
	Recorded bool
	// Question makes a decision of what the journal kept, and Compose of some inputs. That gives nil if none is asked.
	Question func(*dsl.Decision, json.RawMessage, []gate.Question) gate.Decision
	Compose  func(inputs map[string]any) (*gate.Decision, error)
	Warn     func(message string)
}

// Read gives every case, or every mistake: to leave a case out would bend the figures.
func (s Source) Read() ([]Case, error) {
	columns := batch.Columns(s.Decision.Action, nil)
	for _, name := range []string{"expected", "expected_index", "answer", "answer_index", "probability"} {
		columns.Optional = append(columns.Optional, name)
		for _, q := range s.Decision.Questions {
			columns.Optional = append(columns.Optional, name+"."+q.Name)
		}
	}
	columns.Optional = append(columns.Optional, "model", "model_version", "right")
	table, err := rows.Open(s.Path, columns)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	if table.Count > MaxCases {
		return nil, fmt.Errorf("%s has %d cases, and at most %d are taken; draw a random sample", table.Name, table.Count, MaxCases)
	}
	var cases []Case
	const mostRepeats = 3
	report, repeats := textfile.Report{File: table.Name}, map[string]int{}
	for row := range table.All() {
		if c, err := s.read(table, row); err != nil {
			// A mistake of the whole file is told for its first rows only.
			if repeats[err.Error()]++; repeats[err.Error()] <= mostRepeats {
				report.Fail(row.Line, "%v", err)
			}
		} else if c != nil {
			cases = append(cases, *c)
		}
	}
	if report.Err() == nil && len(cases) == 0 {
		report.Fail(0, "the decision's `when` is false for every case, so there is nothing to measure")
	} else if unasked := table.Count - len(cases); report.Err() == nil && unasked > 0 {
		s.Warn(fmt.Sprintf("the decision's `when` is false for %d cases, which are left out", unasked))
	}
	return cases, report.Err()
}

func (s Source) read(table *rows.Table, row rows.Row) (*Case, error) {
	decision, err := s.decision(table, row)
	if decision == nil {
		return nil, err
	}
	c := &Case{Line: row.Line, Decision: *decision, RecordedModel: cmp.Or(rows.Text(row.Cells["model"]), "recorded"), RecordedVersion: rows.Text(row.Cells["model_version"])}
	if right, err := strconv.ParseBool(strings.ToLower(rows.Text(row.Cells["right"]))); err == nil && s.Recorded {
		c.Right = &right
	}
	for _, q := range decision.Questions {
		cells := questionCells{row, q, len(decision.Questions) == 1}
		if c.Right == nil {
			expected, err := cells.option("expected")
			if err != nil {
				return nil, err
			}
			c.Expected = append(c.Expected, expected)
		}
		if s.Recorded {
			pick, err := cells.pick()
			if err != nil {
				return nil, err
			}
			c.Picks = append(c.Picks, pick)
		}
	}
	return c, nil
}

// decision composes a case from its inputs or, if it was exported from the journal, takes what was asked then.
func (s Source) decision(table *rows.Table, row rows.Row) (*gate.Decision, error) {
	raw, exported := row.Cells["asked"].(json.RawMessage)
	if !exported || s.Decision.Action.Param("asked") != nil && row.Cells["fingerprint"] == nil {
		inputs, err := batch.Inputs(s.Decision.Action, table, row, nil)
		if err != nil {
			return nil, err
		}
		return s.Compose(inputs)
	}
	var asked journal.Asked
	switch err := json.Unmarshal(raw, &asked); {
	case err != nil || len(asked.Questions) == 0:
		return nil, errors.New("asked is not as `engine decisions export` wrote it; export the cases again")
	case rows.Text(row.Cells["fingerprint"]) != s.Decision.Fingerprint():
		return nil, errors.New("this case was asked in other words than the decision has now; gather new ones, or give cases by their inputs")
	case s.Decision.ApproveIf != nil:
		return nil, errors.New("approve_if needs a case's inputs, which the journal does not keep; give cases by their inputs")
	}
	var questions []gate.Question
	for _, q := range asked.Questions {
		questions = append(questions, gate.Question{ID: q.ID, Text: q.Text, Choice: q.Choice, Options: q.Options, MinOptions: 1, Match: q.Match, Within: q.Within})
	}
	return new(s.Question(s.Decision, asked.State, questions)), nil
}

// questionCells are a row's cells for one question: NAME.QUESTION or, if it is the only one, NAME.
type questionCells struct {
	row      rows.Row
	question gate.Question
	only     bool
}

func (c questionCells) get(name string) (column, text string) {
	column = name + "." + c.question.ID
	if _, present := c.row.Cells[column]; !present && c.only {
		column = name
	}
	return column, strings.TrimSpace(rows.Text(c.row.Cells[column]))
}

func (c questionCells) option(name string) (int, error) {
	if column, text := c.get(name + "_index"); text != "" {
		index, err := strconv.Atoi(text)
		if err != nil || index < gate.NoAnswer || index >= max(1, len(c.question.Options)) {
			return 0, fmt.Errorf("%s is %q; give an option's place from 0, or -1 for none", column, text)
		}
		return index, nil
	}
	column, text := c.get(name)
	lower := strings.ToLower(text)
	switch index := dsl.FindOption(c.question.Options, text); {
	case text == "" && c.row.Cells["right"] != nil:
		return 0, errors.New("only the recorded answer of this case was judged; pass --recorded, or fill in " + column)
	case text == "":
		return 0, fmt.Errorf("%s is missing; give an option, none if no option is right, or true or false for a statement", column)
	case !c.question.Choice && slices.Contains([]string{"true", "yes", "1"}, lower):
		return 0, nil
	case !c.question.Choice && slices.Contains([]string{"false", "no", "0"}, lower):
		return gate.NoAnswer, nil
	case !c.question.Choice:
		return 0, fmt.Errorf("%s is %q; give true or false", column, text)
	case index >= 0:
		return index, nil
	case lower == "none" || lower == "undecided":
		return gate.NoAnswer, nil
	}
	return 0, fmt.Errorf("%s is %q, which is not one option; give one, none, or its place in %s_index. %s", column, text, name, dsl.Suggest(text, slices.Values(c.question.Options)))
}

func (c questionCells) pick() (pick gate.Pick, err error) {
	if _, index := c.get("answer_index"); c.question.Choice || index != "" {
		if pick.Index, err = c.option("answer"); err != nil {
			return pick, err
		}
	}
	column, text := c.get("probability")
	if text == "" && pick.Index == gate.NoAnswer {
		return pick, nil
	}
	pick.Probability, err = strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64) // a probability has no thousands
	if err != nil || !gate.IsProbability(pick.Probability) {
		return pick, fmt.Errorf("%s is %q; give a number from 0 to 1", column, text)
	}
	return pick, nil
}

// Export gives a journal's record as a case, labelled by the fallback if a trial compared the two.
func Export(record *journal.Record) map[string]any {
	c := map[string]any{"id": record.ID, "fingerprint": record.Fingerprint, "model": record.Model, "model_version": record.ModelVersion}
	asked := journal.Asked{State: record.Asked.State}
	for _, q := range record.Asked.Questions {
		suffix := "." + q.ID
		if len(record.Asked.Questions) == 1 {
			suffix = ""
		}
		c["answer_index"+suffix], c["probability"+suffix] = *cmp.Or(q.Index, new(gate.NoAnswer)), q.Probability
		switch {
		case q.Agreeing != nil:
			c["expected_index"+suffix] = *q.Agreeing
		case record.Agrees != nil:
			c["right"] = *record.Agrees
		default:
			c["expected"+suffix] = ""
		}
		asked.Questions = append(asked.Questions, journal.Question{ID: q.ID, Text: q.Text, Choice: q.Choice, Options: q.Options, Match: q.Match, Within: q.Within})
	}
	c["asked"] = asked
	return c
}
