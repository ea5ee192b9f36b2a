package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/engine/engine/internal/action"
	"github.com/engine/engine/plugins/sdk/web"
)

const (
	defaultSnapshotChars = 12000
	leastSnapshotChars   = 200
	snapshotTextLimit    = 500
)

// line is one line of a snapshot.
type line struct {
	text   string
	depth  int
	parent int // -1 at the top
	// rank orders the lines' claims on the budget; lower comes first.
	rank int
}

const (
	rankFocus = iota
	rankScreen
	rankRest
)

func (s *Session) snapshot(ctx context.Context, args web.SnapshotArgs) (web.Snapshot, error) {
	budget := cmp.Or(args.MaxChars, defaultSnapshotChars)
	if budget < leastSnapshotChars {
		return web.Snapshot{}, action.Invalid("max_chars must be at least %d", leastSnapshotChars)
	}
	v, err := s.look(ctx, outlineRequest{Whole: true})
	if err != nil {
		return web.Snapshot{}, err
	}
	lines := s.snapshotLines(v)
	rankByFocus(lines, fold(args.Focus))
	text, omitted := fit(lines, budget)
	return web.Snapshot{URL: v.URL, Title: v.Title, Text: text, Omitted: omitted}, nil
}

func (s *Session) snapshotLines(v *view) []line {
	var lines []line
	type ancestor struct{ end, line int }
	var open []ancestor
	for i := 0; i < len(v.Items); i++ {
		for len(open) > 0 && open[len(open)-1].end <= i {
			open = open[:len(open)-1]
		}
		it, end := &v.Items[i], v.end(i)
		next := line{depth: len(open), parent: -1, rank: rankScreen}
		if len(open) > 0 {
			next.parent = open[len(open)-1].line
		}
		if it.Offscreen || it.Covered {
			next.rank = rankRest
		}
		onlyText := !slices.ContainsFunc(v.Items[i+1:end], func(inner item) bool { return inner.Control })
		switch {
		case it.Text != "":
			for end < len(v.Items) && v.Items[end].Text != "" && v.Items[end].Depth == it.Depth && v.Items[end].Gap != "\n" {
				end++
			}
			text := textOf(v.Items[i:end])
			if i = end - 1; v.namesNeighbour(i, text, end) {
				continue
			}
			next.text = fmt.Sprintf("text %q", s.vault.Clip(text, snapshotTextLimit))
		case it.Control:
			next.text = describeControl(it.control())
			if onlyText && slices.Contains([]string{"", fold(it.Name), fold(it.Value)}, fold(v.inner(i))) {
				i = end - 1
			}
		case it.Role == "generic" || end == i+1 && it.Name == "":
			continue
		case onlyText && slices.Contains([]string{"heading", "row", "listitem", "status", "alert"}, it.Role):
			next.text = fmt.Sprintf("%s %q", it.Role, s.vault.Clip(strings.ReplaceAll(v.inner(i), "\n", " "), snapshotTextLimit))
			i = end - 1
		case it.Name != "" && it.Role != "heading" && it.Role != "row":
			next.text = fmt.Sprintf("%s %q", it.Role, it.Name)
		default:
			next.text = it.Role
		}
		if i+1 < end {
			open = append(open, ancestor{end, len(lines)})
		}
		lines = append(lines, next)
	}
	return lines
}

// namesNeighbour reports whether the text that ends at item last is just the label of the control beside it.
func (v *view) namesNeighbour(last int, text string, next int) bool {
	return slices.ContainsFunc([]int{last - 1, next}, func(i int) bool {
		return i >= 0 && i < len(v.Items) && v.Items[i].Control && v.Items[i].Depth == v.Items[last].Depth && v.Items[i].Name == text
	})
}

func describeControl(c web.Control) string {
	text := fmt.Sprintf("%s %q [ref=%s]", c.Role, c.Name, c.Ref)
	for _, state := range c.States {
		text += " [" + state + "]"
	}
	if c.Value != "" {
		text += fmt.Sprintf(" value=%q", shorten(c.Value, 200))
	}
	if len(c.Options) > 0 {
		text += fmt.Sprintf(" options=%q", c.Options[:min(len(c.Options), 20)])
	}
	return text
}

// rankByFocus gives first claim to the lines with the phrase, or else with most of
// its words, and to the small containers that hold them.
func rankByFocus(lines []line, focus string) {
	const smallContainer = 12
	words := strings.Fields(focus)
	if len(words) == 0 {
		return
	}
	scores, best := make([]int, len(lines)), 1
	for i, l := range lines {
		text := fold(l.text)
		for _, word := range append(words, focus) {
			if hasPhrase(text, word) {
				scores[i]++
			}
		}
		best = max(best, scores[i])
	}
	for i := range lines {
		if scores[i] < best {
			continue
		}
		lines[i].rank = rankFocus
		if parent := lines[i].parent; parent >= 0 {
			nearby := lines[parent+1 : min(len(lines), parent+smallContainer+2)]
			size := slices.IndexFunc(nearby, func(l line) bool { return l.depth <= lines[parent].depth })
			if size < 0 && len(nearby) <= smallContainer {
				size = len(nearby)
			}
			for j := range max(size, 0) {
				nearby[j].rank = rankFocus
			}
		}
	}
}

// fit keeps the lines of best rank, with their ancestors, in page order.
func fit(lines []line, budget int) (text string, omitted int) {
	const notice = "- … %d more lines; name what you need in focus\n"
	room := budget - len(notice) - 6
	kept := make([]bool, len(lines))
	for rank := rankFocus; rank <= rankRest; rank++ {
		for i := range lines {
			if lines[i].rank != rank {
				continue
			}
			cost := 0
			for j := i; j >= 0 && !kept[j]; j = lines[j].parent {
				cost += 2*lines[j].depth + utf8.RuneCountInString(lines[j].text) + len("- \n")
			}
			if cost > room {
				break
			}
			room -= cost
			for j := i; j >= 0; j = lines[j].parent {
				kept[j] = true
			}
		}
	}
	var out strings.Builder
	for i, l := range lines {
		if kept[i] {
			out.WriteString(strings.Repeat("  ", l.depth) + "- " + l.text + "\n")
		} else {
			omitted++
		}
	}
	if omitted > 0 {
		fmt.Fprintf(&out, notice, omitted)
	}
	return out.String(), omitted
}
