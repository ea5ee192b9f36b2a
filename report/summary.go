package report

import (
	"fmt"
	"strings"
	"time"
)

const (
	noScenario  = "no scenario was selected"
	interrupted = "the run was interrupted"
)

// Summary describes a concluded suite in one line, such as
// "failed: 3 passed, 1 failed in 12.3 s; 14 chat requests, 6 decision requests".
func (s *Suite) Summary() string {
	var counts []string
	for _, count := range s.counts() {
		counts = append(counts, fmt.Sprintf("%d %s", count.Scenarios, count.Status))
	}
	parts := []string{noScenario}
	if len(counts) > 0 {
		parts[0] = strings.Join(counts, ", ") + " in " + duration(s.Seconds)
	}
	parts = append(parts, s.replayCounts())
	if s.Interrupted {
		parts = append(parts, interrupted)
	}
	if len(s.Errors) > 0 {
		parts = append(parts, quantity(len(s.Errors), "error")+" outside scenarios")
	}
	return fmt.Sprintf("%s: %s", s.Status, joinPresent("; ", append(parts, requests(s.Usage))...))
}

// replayCounts is such as "8 replayed, 1 healed", and empty if none was either.
func (s *Suite) replayCounts() string {
	scenarios := map[string]int{}
	for _, scenario := range s.Scenarios {
		scenarios[scenario.ReplayMark()]++
	}
	var counts []string
	for _, kind := range []ReplayKind{Replayed, Healed} {
		if n := scenarios[string(kind)]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, kind))
		}
	}
	return strings.Join(counts, ", ")
}

type statusCount struct {
	Status    Status
	Scenarios int
}

// counts leaves out the statuses that no scenario has.
func (s *Suite) counts() []statusCount {
	scenarios := map[Status]int{}
	for _, scenario := range s.Scenarios {
		scenarios[scenario.Status]++
	}
	var counts []statusCount
	for _, status := range []Status{Passed, Failed, Error, Unverified, Skipped} {
		if scenarios[status] > 0 {
			counts = append(counts, statusCount{status, scenarios[status]})
		}
	}
	return counts
}

func requests(u Usage) string {
	return joinPresent(", ", quantity(u.ChatRequests, "chat request"), quantity(u.DecisionRequests, "decision request"))
}

func tokens(u Usage) string {
	return joinPresent(", ", quantity(u.ChatInputTokens, "input token"), quantity(u.ChatOutputTokens, "output token"))
}

// quantity is "1 thing" or "2 things", and empty for none.
func quantity(n int, noun string) string {
	switch n {
	case 0:
		return ""
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func duration(seconds float64) string {
	if whole := int(seconds + 0.5); whole >= 120 {
		return fmt.Sprintf("%d min %d s", whole/60, whole%60)
	}
	return fmt.Sprintf("%.1f s", seconds)
}

func timestamp(t time.Time) string {
	return t.UTC().Format("2006-01-02 15:04:05 UTC")
}
