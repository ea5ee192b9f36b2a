package qa

import (
	"fmt"
	"slices"
	"strings"
)

// String is the step as a model reads it: one line of bounded length, so page text cannot pass for another step.
func (s Step) String() string {
	parts := []string{s.Result}
	for _, assertion := range s.Assertions {
		parts = append(parts, assertion.String())
	}
	if s.Opinion != "" {
		parts = append(parts, "opinion: "+s.Opinion)
	}
	if problems := slices.Concat(s.FailedRequests, s.ConsoleErrors); len(problems) > 0 {
		parts = append(parts, "errors: "+strings.Join(problems, "; "))
	}
	result := strings.Join(strings.FieldsFunc(strings.Join(parts, "\n"), func(r rune) bool { return r == '\n' }), " | ")
	if s.Failed {
		result = "FAILED: " + result
	}
	return fmt.Sprintf("%.200s → %.1200s", strings.Join(strings.Fields(s.Action), " "), result)
}
