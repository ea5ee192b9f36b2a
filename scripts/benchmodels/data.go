package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A labelledCase is one line of a cases file.
type labelledCase struct {
	Text     string   `json:"text"`
	Options  []string `json:"options"`
	Expected int      `json:"expected_index"` // -1 for none
}

type dataset struct {
	name, decision      string
	calibration, report []labelledCase
	slowSample          int // how many cases of each split the slow model gets; 0 is all
}

// elementChoices has the split and the labels of match's accuracy test, so that no reported row shaped match's rules.
func elementChoices(folder string) (dataset, error) {
	set := dataset{name: "Elements", decision: "element"}
	add := func(heldOut bool, c labelledCase) {
		if heldOut {
			set.report = append(set.report, c)
		} else {
			set.calibration = append(set.calibration, c)
		}
	}

	miniwob, miniwobErr := readValues[struct {
		Goal    string
		Options []struct{ Role, Name, Text string }
		Correct []int
	}](folder, "miniwob/element-choice.jsonl")
	for i, row := range miniwob {
		if len(row.Correct) != 1 {
			continue // a case has one right answer
		}
		c := labelledCase{Text: row.Goal, Expected: row.Correct[0]}
		for _, option := range row.Options {
			c.Options = append(c.Options, label(option.Role, cmp.Or(option.Name, option.Text), ""))
		}
		add(i%2 == 1, c)
	}

	laya, layaErr := readValues[struct {
		Variant, Instruction string
		Options              []string
		Gold                 int
	}](folder, "laya-ui-choice/todo.jsonl")
	for _, row := range laya {
		c := labelledCase{Text: row.Instruction, Expected: row.Gold}
		for _, option := range row.Options {
			parts := append(strings.Split(option, "'"), "", "", "") // role 'name' in 'context'
			c.Options = append(c.Options, label(strings.TrimSpace(parts[0]), parts[1], parts[3]))
		}
		add(row.Variant != "A" && row.Variant != "C", c)
	}
	return set, errors.Join(miniwobErr, layaErr)
}

func label(role, name, context string) string {
	return strings.TrimPrefix(fmt.Sprintf("%s %s (%s)", role, name, context), "generic ")
}

// clinc150 calibrates on as many validation rows as give the test split's share of out-of-scope rows,
// because a bound holds only for cases like those that it came from.
func clinc150(folder string) (dataset, error) {
	files, err := readValues[map[string][][2]string](folder, "clinc150/data_full.json")
	if err != nil {
		return dataset{}, err
	}
	splits := files[0]
	var intents []string
	for _, row := range splits["train"] {
		intents = append(intents, row[1])
	}
	slices.Sort(intents)
	intents = slices.Compact(intents)
	var options []string
	for _, intent := range intents {
		options = append(options, strings.ReplaceAll(intent, "_", " "))
	}
	cases := func(split string) (cases []labelledCase) {
		for _, row := range splits[split] {
			cases = append(cases, labelledCase{row[0], options, slices.Index(intents, row[1])})
		}
		return cases
	}
	inScope := len(splits["oos_val"]) * len(splits["test"]) / len(splits["oos_test"])
	return dataset{
		name: "CLINC150", decision: "intent", slowSample: 60,
		calibration: append(sample(cases("val"), inScope), cases("oos_val")...),
		report:      append(cases("test"), cases("oos_test")...),
	}, nil
}

// sample draws at most n cases, the same ones in every run.
func sample(cases []labelledCase, n int) []labelledCase {
	cases = slices.Clone(cases)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:min(n, len(cases))]
}

// readValues reads a file of one or more JSON values.
func readValues[T any](folder, name string) (values []T, err error) {
	file, err := os.Open(filepath.Join(folder, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); len(values) == 0 || decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values = append(values, value)
	}
	return values, nil
}
