package dsl

import (
	"maps"
	"slices"
	"strings"
)

// BlockForm is what one kind of block may hold.
type BlockForm struct {
	Header                     string // as it is written, with the meanings of its labels
	Required, Optional, Blocks []string
}

// Grammar lists the blocks of flow files and test files.
func Grammar() (forms []BlockForm) {
	shapes := map[string]shape{
		"flow": flowShape, "decision": decisionShape, "input": inputShape, "statement": statementShape, "choice": choiceShape,
		"approve": approveShape, "fallback": fallbackShape, "step": {optional: stepSettings, blocks: stepShape.blocks}, "retry": retryShape,
		"require": requireShape, "test": testShape, "answer": answerShape, "mock": mockShape, "expect": expectShape, "assert": requireShape,
	}
	queue := []shape{fileShape, testFileShape}
	for i := 0; i < len(queue); i++ {
		for _, name := range slices.Sorted(maps.Keys(queue[i].blocks)) {
			if s, unlisted := shapes[name]; unlisted {
				delete(shapes, name)
				queue, forms = append(queue, s), append(forms, BlockForm{header(name, queue[i].blocks[name]), s.required, s.optional, slices.Sorted(maps.Keys(s.blocks))})
			}
		}
	}
	return forms
}

func header(block string, labels []string) string {
	if len(labels) == 0 {
		return block
	}
	return block + ` "` + strings.Join(labels, `" "`) + `"`
}
