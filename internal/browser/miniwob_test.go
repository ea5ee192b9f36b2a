package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/engine/engine/plugins/sdk/web"
)

// startEpisode seeds a task, hides the scorer's display, and puts the reward in the title.
const startEpisode = `<style>#reward-display,#click-canvas,#sync-task-cover{display:none!important}</style><script>
addEventListener('load',()=>setTimeout(()=>{Math.seedrandom(+location.search.slice(1));core.EPISODE_MAX_TIME=1e6;core.startEpisodeReal()
const end=core.endEpisode;core.endEpisode=(...a)=>{end(...a);if(!/^reward/.test(document.title))document.title='reward '+WOB_RAW_REWARD_GLOBAL}}))</script>`

func TestMiniWoB(t *testing.T) {
	folder := needs(t, "ENGINE_MINIWOB")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, err := os.ReadFile(filepath.Join(folder, r.URL.Path)); err == nil && strings.HasSuffix(r.URL.Path, ".html") {
			fmt.Fprint(w, string(page), startEpisode)
			return
		}
		http.FileServer(http.Dir(folder)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	for tasks, policy := range policies {
		for task := range strings.FieldsSeq(tasks) {
			t.Run(task, func(t *testing.T) {
				t.Parallel()
				u := newUser(t, shared, nil)
				defer func() {
					if lost := recover(); lost != nil {
						t.Errorf("the policy found nothing to use (%v) in %+v", lost, u.page)
					}
				}()
				for seed := 1; seed <= 5; seed++ {
					u.open(fmt.Sprintf("%s/miniwob/%s.html?%d", server.URL, task, seed))
					goal, _, _ := strings.Cut(u.page.Text, "\n")
					policy(player{u, goal})
					if u.page.Title != "reward 1" {
						t.Fatalf("seed %d: %s: %+v", seed, goal, u.page)
					}
				}
			})
		}
	}
}

// player sees only what the reader gives.
type player struct {
	*user
	goal string
}

func groups(text, pattern string) []string {
	var all []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1:]...)
	}
	return all
}

func number(text string) int { n, _ := strconv.Atoi(text); return n }

func (p player) part(pattern string) string { return append(groups(p.goal, pattern), "")[0] }
func (p player) quoted() []string           { return groups(p.goal, `"([^"]*)"`) }
func (p player) lines() []string            { return strings.Split(p.page.Text, "\n")[1:] }
func (p player) press(c web.Control)        { p.do("click", args{"ref": c.Ref}) }
func (p player) submit()                    { p.press(p.last(p.role("button"))) }

func (p player) where(keep func(web.Control) bool) []web.Control {
	return slices.DeleteFunc(slices.Clone(p.page.Controls), func(c web.Control) bool { return !keep(c) })
}

func (p player) role(role string) []web.Control {
	return p.where(func(c web.Control) bool { return c.Role == role })
}

func (p player) last(controls []web.Control) web.Control {
	if len(controls) == 0 {
		p.Fatalf("%s: nothing suits in %+v", p.goal, p.page)
	}
	return controls[len(controls)-1]
}

func (p player) fields() []web.Control {
	return p.where(func(c web.Control) bool { return c.Can(web.OpType) })
}

// enter fills the last fields in order, and submits.
func (p player) enter(texts ...string) {
	fields := p.fields()
	for i, text := range texts {
		p.do("type", args{"ref": p.last(fields[:max(0, len(fields)-len(texts)+i+1)]).Ref, "text": text})
	}
	p.submit()
}

// tryEach presses each opener until a control with the wanted name shows.
func (p player) tryEach(openers []web.Control) {
	wanted := func(c web.Control) bool { return c.Name == p.quoted()[0] && c.Role == "generic" }
	for _, opener := range openers {
		if len(p.where(wanted)) == 0 {
			p.press(opener)
			p.page = call[web.Page](p.user, "read", args{"scope": "page"})
		}
	}
	p.press(p.last(p.where(wanted)))
}

// cell gives the value beside a key in a table.
func (p player) cell(key string) string {
	return groups(p.page.Text, `(?m)^`+regexp.QuoteMeta(key)+` (.+)$`)[0]
}

func calculate(a int, operator string, b int) string {
	return strconv.Itoa(map[string]int{"+": a + b, "-": a - b, "x": a * b}[operator])
}

var policies = map[string]func(player){
	"click-test":                           func(p player) { p.submit() },
	"click-test-2 click-test-transfer":     func(p player) { p.click(p.part(`button (\w+)`)) },
	"click-button click-link unicode-test": func(p player) { p.click(p.quoted()[0]) },
	"click-button-sequence":                func(p player) { p.click("ONE"); p.click("TWO") },
	"click-dialog":                         func(p player) { p.click("Close") },
	"click-dialog-2":                       func(p player) { p.click(strings.Replace(p.quoted()[0], "x", "Close", 1)) },
	"click-tab":                            func(p player) { p.click(p.part(`(Tab #\d)`)) },
	"focus-text":                           func(p player) { p.press(p.fields()[0]) },
	"focus-text-2":                         func(p player) { p.press(p.fields()[number(p.part(`(\d)`))-1]) },
	"click-collapsible click-collapsible-nodelay": func(p player) { p.press(p.role("tab")[0]); p.click("Submit") },
	"click-tab-2 click-tab-2-easy click-tab-2-medium click-tab-2-hard click-collapsible-2 click-collapsible-2-nodelay": func(p player) {
		p.tryEach(p.role("tab"))
	},
	"click-checkboxes click-checkboxes-large click-checkboxes-transfer click-option": func(p player) {
		for _, name := range strings.Split(p.part(`Select (.*) and click`), ", ") {
			if name != "nothing" {
				p.click(name)
			}
		}
		p.submit()
	},
	"choose-list click-scroll-list": func(p player) {
		for _, option := range strings.Split(p.part(`Select (.*) from the`), ", ") {
			p.do("choose", args{"ref": p.page.Controls[0].Ref, "option": option})
		}
		p.submit()
	},
	"use-spinner": func(p player) {
		for steps := number(p.part(`(-?\d+)`)); steps != 0; steps -= max(-1, min(1, steps)) {
			p.press(p.role("button")[map[bool]int{true: 0, false: 1}[steps > 0]])
		}
		p.submit()
	},
	"generate-number": func(p player) {
		for range 200 {
			p.click("Generate")
			n, bound := number(append(groups(p.page.Text, `(?m)^(\d+)$`), "")[0]), number(p.part(`(\d+)`))
			if map[string]bool{"less": n < bound, "greater": n > bound, "odd": n%2 == 1, "even": n%2 == 0}[p.part(`(less|greater|odd|even)`)] {
				break
			}
		}
		p.submit()
	},
	"enter-text enter-text-dynamic login-user": func(p player) { p.enter(p.quoted()...) },
	"enter-password": func(p player) { p.enter(p.quoted()[0], p.quoted()[0]) },
	"enter-text-2": func(p player) {
		p.enter(map[string]func(string) string{"upper": strings.ToUpper, "lower": strings.ToLower}[p.part(`(upper|lower)`)](p.quoted()[0]))
	},
	"enter-date": func(p player) { d := groups(p.goal, `(\d+)/(\d+)/(\d+)`); p.enter(d[2] + "-" + d[0] + "-" + d[1]) },
	"enter-time": func(p player) {
		t := groups(p.goal, `(\d+):(\d+) (.)M`)
		p.enter(fmt.Sprintf("%02d:%s", number(t[0])%12+map[string]int{"P": 12}[t[2]], t[1]))
	},
	"copy-paste": func(p player) {
		fields := p.fields()
		slices.SortFunc(fields, func(a, b web.Control) int { return len(a.Value) - len(b.Value) })
		p.do("type", args{"ref": fields[0].Ref, "text": fields[1].Value})
		p.submit()
	},
	"copy-paste-2": func(p player) { p.enter(p.fields()[number(p.part(`(\d)`))-1].Value) },
	"read-table":   func(p player) { p.enter(p.cell(p.part(`value of (.*) into`))) },
	"read-table-2": func(p player) {
		p.enter(p.cell(strings.TrimSuffix(p.fields()[0].Name, ":")), p.cell(strings.TrimSuffix(p.fields()[1].Name, ":")))
	},
	"scroll-text": func(p player) {
		words := strings.Fields(p.page.Controls[0].Value)
		p.enter(strings.Trim(words[map[string]int{"last": len(words) - 1}[p.part(`(first|last)`)]], "."))
	},
	"find-word":      func(p player) { p.enter(strings.Trim(strings.Fields(p.lines()[0])[number(p.part(`(\d+)`))-1], ".,")) },
	"text-transform": func(p player) { p.enter(strings.ReplaceAll(p.lines()[0], " ", "")) },
	"simple-arithmetic": func(p player) {
		sum := groups(p.page.Text, `(\d+) (.) (\d+) =`)
		p.enter(calculate(number(sum[0]), sum[1], number(sum[2])))
	},
	"simple-algebra": func(p player) {
		e := groups(p.page.Text, `(\w+) ([+-]) (\w+) = (-?\d+)`)
		if e[0] != "x" && e[1] == "-" {
			p.enter(calculate(number(e[0]), "-", number(e[3])))
			return
		}
		p.enter(calculate(number(e[3]), map[string]string{"+": "-", "-": "+"}[e[1]], number(e[0])+number(e[2])))
	},
	"guess-number": func(p player) {
		for n := 0; n < 10 && p.page.Title != "reward 1"; n++ {
			p.enter(strconv.Itoa(n))
		}
	},
	"use-autocomplete use-autocomplete-nodelay": func(p player) {
		ends := append(p.quoted(), "")
		p.do("type", args{"ref": p.fields()[0].Ref, "text": ends[0]})
		p.press(p.last(p.where(func(c web.Control) bool {
			return strings.HasPrefix(c.Name, ends[0]) && strings.HasSuffix(c.Name, ends[1]) && !c.Can(web.OpType)
		})))
		p.submit()
	},
}
