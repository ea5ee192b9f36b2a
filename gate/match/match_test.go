package match_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/engine/engine/gate"
	"github.com/engine/engine/gate/match"
)

var matcher = gate.New([]gate.Model{{Name: "match", Provider: match.New()}}, nil)

// approved gives the index of the approved answer, or -1.
func approved(t rapid.TB, question gate.Question) int {
	got := matcher.Decide(context.Background(), gate.Decision{Questions: []gate.Question{question}})
	if got.Err != nil {
		t.Fatalf("%+v: %v", question, got.Err)
	}
	if !got.Approved {
		return -1
	}
	return got.Answers[0].Index
}

func choose(t rapid.TB, words string, options []string) int {
	return approved(t, gate.Question{Choice: true, Match: words, Options: options, MinOptions: 1})
}

// Each case is the words, then the options; a star marks the one to approve, if any.
func TestChoices(t *testing.T) {
	for _, c := range []string{
		"the users page; Groups (Authentication and Authorization); *Users (Authentication and Authorization); Add (Users)",
		"the add user page; Users (Authentication); *Add (Users); Add (Groups)",
		"the sign in page; Sign up (); *Sign In (); Sign out ()",
		"the login page; *Log in; Log; Log out",
		"the log in page; Log; Log out",
		"the explore repositories page; Home (); *Explore (); Help ()",
		"the explore repositories page; Explore (); *Repositories (Explore)",
		"the user permissions page; Users; Manage permissions",
		"the account page; Delete account (); *Account ()",
		"the account page; Delete account (); *Your account ()",
		"the account page; Delete account (); Help ()",
		"account settings; Account; Settings",
		"account settings; Account; *Account settings",
		"account settings; Settings (Billing); *Settings (Account)",
		"delete account; Account (Edit or delete); Help",
		"go to the cart; *🛒 Cart (2) (Header); Checkout",
		"Click Delete on Buy milk; checkbox Buy milk (Buy milk Delete); *button Delete (Buy milk); button Delete (Walk dog)",
		"Delete Bob; button Delete (Alice)",
		"Delete; button Delete (Alice); button Delete (Bob)",
		"Save; Save; Save",
		"Delete order 12; Delete (Order 13); *Delete (Order 12)",
		"Delete order 12; Delete (Order 13, 12 items)",
		"page 2; *Page 2; Page 21; Page 3",
		"version 1.5; Version 1.50; Version 1; Version 5.1",
		"plan A; Plan; Plan B",
		"plan; Plan A; Help",
		"-5; 5; 50",
		"C++; C; C#; *C++",
		"don't save; Save; *Don’t save",
		"do not save; Save (This can not be undone, do take care); Cancel",
		"save; Don't save; Cancel",
		"subscribe; Unsubscribe; Help",
		"shipping; Shopping; Help",
		"contact; Contract; Help",
		"news; New; Help",
		"setings; *Settings; Help",
		"the categories page; *Category; Help",
		"users; User; *Users",
		"the Search button; textbox Search; *button Search",
		"the Search button; textbox Search; link Help",
		`Click "Ok"; button ok; *button Ok`,
		"Type 'Add' into the Title field; button Add; *textbox Title",
		"Open issues; Issues; *Open issues",
		"Click Open; *Open; Close",
		"Move left to right; Move right to left; Help",
		"resume; *Résumé; Help",
		"НАСТРОЙКИ; *Настройки; Выход",
		"打开设置页面; *设置; 删除设置; 帮助",
		"不保存; 保存; 取消",
		"設定ページ; *設定; ヘルプ",
		"ｶｰﾄ; *カート; カード",
		"หน้าตั้งค่า; *ตั้งค่า; ช่วยเหลือ",
		"الإعدادات; *الإعدادات; مساعدة",
		"the page; Home; The page after",
		"; ; Home",
	} {
		words, rest, _ := strings.Cut(c, "; ")
		want := slices.IndexFunc(strings.Split(rest, "; "), func(option string) bool { return strings.HasPrefix(option, "*") })
		if got := choose(t, words, strings.Split(strings.ReplaceAll(rest, "*", ""), "; ")); got != want {
			t.Errorf("%s: got %d", c, got)
		}
	}
}

func TestStatements(t *testing.T) {
	for _, c := range []struct {
		words, within string
		want          bool
	}{
		{"the users page", "Select user to change | Django site admin", true},
		{"the users page", "Select group to change | Django site admin", false},
		{"the users page", "Add user | Django site admin", false},
		{"the add user page", "Add user | Django site admin", true},
		{"the sign in page", "Sign In - Gitea: Git with a cup of tea", true},
		{"the login page", "Log in | Django site admin", true},
		{"the sign in page", "Sign up in seconds", false},
		{"the explore repositories page", "Repositories - Explore - Gitea", true},
		{"the explore repositories page", "Users - Explore - Gitea", false},
		{"the account page", "Your account", true},
		{"the account page", "Delete account", false},
		{"the account page", "Account\nPage not found", false},
		{"order 12", "Order 12", true},
		{"order 12", "Order 123", false},
		{"order 12", "Order 13, 12 items", false},
		{"saved", "Wasn't saved", false},
		{"not saved", "Saved", false},
		{"设置页面", "账户设置 - 商店", true},
		{"保存", "未保存", false},
		{"上海", "海上", false},
		{"the page", "The page", false},
		{"users", "", false},
	} {
		if got := approved(t, gate.Question{Match: c.words, Within: c.within}) == 0; got != c.want {
			t.Errorf("%q within %q: got %v", c.words, c.within, got)
		}
	}
}

func TestAnyTextIsSafeAndOrderDoesNotMatter(t *testing.T) {
	piece := rapid.SampledFrom(strings.Fields(`the a page in on sign user users delete not 12 type click button ( ) " ' 设 置 ♥ + é`))
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOfN(piece, 0, 4), func(words []string) string { return strings.Join(words, " ") }))
	rapid.Check(t, func(t *rapid.T) {
		words, options := text.Draw(t, "words"), rapid.SliceOfN(text, 1, 12).Draw(t, "options")
		approved(t, gate.Question{Match: words, Within: options[0]})
		shuffled := rapid.Permutation(options).Draw(t, "shuffled")
		first, second := choose(t, words, options), choose(t, words, shuffled)
		if (first < 0) != (second < 0) || first >= 0 && options[first] != shuffled[second] {
			t.Fatalf("picked %d, and %d after shuffling", first, second)
		}
	})
}

func BenchmarkChoiceAmong20(b *testing.B) {
	var options []string
	for name := range strings.SplitSeq("Home,View site,Change password,Log out,Groups,Users,Orders,Products,Invoices,Customers,"+
		"Reports,Recent actions,Settings,Help,Sites,Tokens,Add,Change,Documentation,Skip to main content", ",") {
		options = append(options, fmt.Sprintf("%s (Authentication and Authorization)", name))
	}
	provider, request := match.New(), gate.Request{Questions: []gate.Question{{Choice: true, Match: "the users page", Options: options}}}
	b.ReportAllocs()
	for b.Loop() {
		if reply, err := provider.Ask(b.Context(), request); err != nil || reply.Picks[0].Index != 5 {
			b.Fatal(reply, err)
		}
	}
}
