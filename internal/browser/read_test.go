package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/engine/engine/plugins/sdk/web"
)

func TestListsWhatAPersonCanUse(t *testing.T) {
	u := visit(t, `<h1>設定</h1><button>保存</button><button hidden>Hidden</button><button disabled>Off</button>
<div style="position:relative"><button>Covered</button><div style="position:absolute;inset:0;background:gray"></div></div>
<div><span>Dark mode</span><button role=switch aria-checked=false></button></div>
<label><input type=checkbox style="display:none">Styled</label><p>Code <input type=password value=hunter22>
<div style="cursor:pointer"><b>Oslo</b> Norway</div><span id=s>Wired</span><script>s.addEventListener('click',()=>{})</script>
<div style="height:40px;overflow:auto" aria-label=Box><p style="height:200px"></p><button>Inner</button></div>
<div style="height:3000px"></div><button>Below</button>`)
	same(t, names(u.page.Controls), "保存|Off|Dark mode|Styled|Code|Oslo Norway|Wired|Box")
	same(t, []any{u.page.Heading, u.page.Covered, u.page.Offscreen, u.control("Off").States, u.control("Off").Ops}, "[設定 1 2 [disabled] []]")
	lacks(t, encode([]any{u.page, call[web.Snapshot](u, "snapshot", args{})}), "hunter22")
	has(t, encode(u.click("Styled").Changes.Updated), `"checked"`)
	has(t, names(u.do("scroll", args{"ref": u.ref("Box"), "direction": "bottom"}).Changes.Added), "Inner")
	has(t, names(u.do("scroll", args{"direction": "bottom"}).Changes.Added), "Below")
}

func TestHrefIsOnlyForPlainNavigation(t *testing.T) {
	u := visit(t, `<a href=/a>Plain</a> <a href=#>b</a> <a href="">c</a> <a href="javascript:go()">d</a> <a href=/a download>e</a>
<a href=/a onclick=go()>f</a> <a href=/a data-method=delete>g</a> <a href=/a hx-post=/x>h</a> <a href=/a role=button>i</a>
<a href=/a id=j>j</a> <a href=/a id=k>k</a> <a href=/a data-url=/x>l</a><script>j.onclick=()=>{};k.addEventListener('click',()=>{})</script>`)
	same(t, []any{len(u.page.Controls), *u.control("Plain").Href}, "[12 "+u.URL+"/a]")
	for _, c := range u.page.Controls[1:] {
		same(t, []any{c.Name, c.Href}, "["+c.Name+" <nil>]")
	}
}

func TestReachesShadowRootsAndFrames(t *testing.T) {
	u := visit(t, `<div id=a>Slotted</div><div id=c></div><script>const b=t=>'<button onclick="this.textContent=\'hit\'">'+t+'</button>'
a.attachShadow({mode:'open'}).innerHTML=b('<slot></slot>');c.attachShadow({mode:'closed'}).innerHTML=b('Closed')</script>
<div><template shadowrootmode=closed><button onclick="this.textContent='hit'">Declared</button></template></div>
<iframe sandbox srcdoc="<label><input type=checkbox>Still</label>"></iframe><iframe src=OTHER/pay></iframe>`,
		"/pay", `<input aria-label=Card><iframe height=60 width=150 srcdoc="<button onclick=&quot;this.textContent='hit'&quot;>Pay</button>"></iframe>`)
	for _, name := range []string{"Slotted", "Closed", "Declared", "Pay"} {
		same(t, names(u.click(name).Changes.Added), "hit")
	}
	has(t, encode(u.click("Still").Changes.Updated), `"checked"`)
	u.do("type", args{"ref": u.ref("Card"), "text": "4242"})
	call[string](u, "assert_control", args{"name": "Card", "value": "4242"})
}

func TestEndlessFramesAreCapped(t *testing.T) {
	has(t, visit(t, `<body><script>document.write('<iframe src="/?'+Math.random()+'"></iframe>'.repeat(+!parent.parent.parent.parent.parent.parent.parent.frameElement))</script>`).page.Notes, "depth")
}

func TestModalHidesTheRest(t *testing.T) {
	u := visit(t, `<button onclick=d.showModal()>Open</button><dialog id=d><h2>Sure?</h2><button>Yes</button></dialog>`)
	u.click("Open")
	same(t, []any{names(u.page.Controls), u.control("Yes").Context, u.page.Covered}, "[Yes Sure? 1]")
}

func TestLargeTableStaysBoundedAndReachable(t *testing.T) {
	u := visit(t, orders(5000))
	u.control("Help")
	whole := call[web.Page](u, "read", args{"scope": "page"})
	same(t, []any{len(whole.Controls), whole.Omitted > 14000, u.page.Offscreen > 14000}, "[300 true true]")
	snapshot := call[web.Snapshot](u, "snapshot", args{"max_chars": 1500, "focus": "Order 2500"})
	has(t, snapshot.Text, `link "Order 2500"`, `button "Bump"`, "more lines")
	same(t, len([]rune(snapshot.Text)) <= 1500, "true")
	u.page = call[web.Page](u, "read", args{"find": "order 2500"})
	same(t, u.click("Edit").Page.Title, "Edited 2500")
	u.shows("Order 2499")
}

func TestManyCellsUnderManyLayersAreNotAllVisited(t *testing.T) {
	u := visit(t, strings.Repeat("<div>"+strings.Repeat(`<span style="cursor:pointer">cell</span> `, 10)+"</div>", 2000)+
		strings.Repeat(`<div style="position:fixed;inset:50% 0 0;background:#00000003"></div>`, 200))
	same(t, []any{len(u.page.Controls) > 100, u.page.Covered > 100, len(u.session.lastView.Items) < 1000}, "[true true true]")
}

func TestReaderIgnoresAPageThatReplacesTheDOMFunctions(t *testing.T) {
	u := visit(t, `<button onclick="this.textContent=Object.keys(window).filter(k=>!known.includes(k))+' '+document.querySelector">Look</button>
<script>Element.prototype.getBoundingClientRect=document.querySelector=document.elementFromPoint=null;let known=Object.keys(window)</script>`)
	same(t, names(u.click("Look").Changes.Added), "null")
}

func TestNamesAgreeWithWebPlatformTests(t *testing.T) {
	folder := filepath.Join(needs(t, "ENGINE_TESTDATA"), "wpt")
	cases, err := os.ReadFile(filepath.Join(folder, "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	u := newUser(t, shared, nil)
	right, total := 0, 0
	for line := range strings.Lines(string(cases)) {
		c := decode[struct {
			File, Selector, Test, Property, Expected string
			Index                                    int
			Agrees                                   bool `json:"chromium156_agrees"`
		}](json.RawMessage(line))
		if !c.Agrees || c.Property != "name" {
			continue
		}
		if !strings.HasSuffix(u.page.URL, c.File) {
			u.open(server.URL + "/" + c.File)
		}
		// Most cases are not controls, so the name is asked of the reader itself.
		name, err := u.session.lastView.doc.evaluate(u.ctx, fmt.Sprintf(
			`reader.accessibleName(document.querySelectorAll(%q)[%d]).replace(/[ \t\n\f\r]+/g," ").replace(/^ | $/g,"")`, c.Selector, c.Index))
		if total++; err == nil && name.Value == c.Expected {
			right++
		} else {
			t.Logf("%s: got %q, want %q (%v)", c.Test, name.Value, c.Expected, err)
		}
	}
	if t.Logf("%d of %d names agree", right, total); total == 0 || 100*right < 97*total {
		t.Fail()
	}
}

func TestAssertionsAndCheckpoints(t *testing.T) {
	u := visit(t, `<title>Cart</title><ul><li>Tea <button>Remove</button><li>Jam <button onclick="parentNode.remove();m.textContent='Removed';setTimeout(()=>m.textContent='',100)">Remove</button></ul><p id=m role=status></p><input aria-label=Note>`)
	same(t, call[web.Matches](u, "locate", args{"name": "remove"}).Count, "2")
	before := call[web.Checkpoint](u, "checkpoint", args{}).ID
	outcome := u.do("click", args{"ref": call[web.Matches](u, "locate", args{"role": "button", "within": "Jam"}).Controls[0].Ref})
	same(t, []any{outcome.Messages, outcome.Changes.TextRemoved}, "[[Removed] [Jam Remove]]")
	for name, in := range map[string]args{
		"text": {"text": "Jam", "absent": true, "css": "ul"}, "count": {"css": "ul > li", "count": 1},
		"message": {"text": "removed"}, "control": {"name": "Remove", "state": "enabled"},
	} {
		call[string](u, "assert_"+name, in)
		in["at"] = before
		has(t, u.fails("assertion", "assert_"+name, in), "expected", "actual")
	}
	call[string](u, "assert_count", args{"css": "ul > li", "count": 2, "at": before})
	call[string](u, "assert_title", args{"equals": "Cart"})
	call[string](u, "assert_url", args{"equals": "/"})
	u.fails("assertion", "assert_text", args{"text": "Tea", "absent": true, "within": "Basket", "wait_ms": 0})
	same(t, u.click("Note").Changed, "false")
	u.fails("assertion", "assert_message", args{"text": "Removed", "wait_ms": 0})
	u.fails("invalid", "locate", args{"css": "li["})
}

func TestANumberMatchesOnlyWhole(t *testing.T) {
	for _, test := range []struct {
		text, phrase string
		has          bool
	}{
		{"balance: -$42.00", "$42.00", false}, {"−$42.00", "42.00", false}, {"$-42", "42", false}, {"2.5", "5", false}, {"2.5", "2", false},
		{"$1,000", "$1", false}, {"42.05", "42", false}, {"balance: -$42.00", "-$42.00", true}, {"$42.00", "$42", true},
		{"mug - $42.00.", "$42.00", true}, {"order-12, 13", "12", true},
	} {
		if hasPhrase(test.text, test.phrase) != test.has {
			t.Errorf("%+v", test)
		}
	}
}

func TestAMisspeltRoleIsRefused(t *testing.T) {
	u := visit(t, `<button>Save</button>`)
	has(t, u.fails("invalid", "assert_count", args{"role": "buton", "count": 0}).Message, "button")
	call[string](u, "assert_count", args{"role": "dialog", "count": 0})
}

func TestAGuessedNameIsMarked(t *testing.T) {
	u := visit(t, `<p>City <input id=c></p><label>Town <input></label>`)
	if !u.control("City").Is(web.StateUnlabelled) || u.control("Town").Is(web.StateUnlabelled) {
		t.Error(u.page.Listing())
	}
}

func TestNothingIsAbsentFromAnErrorPage(t *testing.T) {
	u := visit(t, `Milk`, "/broken", "Sorry")
	u.open("/broken")
	has(t, u.fails("assertion", "assert_text", args{"text": "Milk", "absent": true, "wait_ms": 0}).Message, "HTTP 500")
	has(t, u.fails("assertion", "assert_count", args{"role": "row", "count": 0, "wait_ms": 0}).Message, "HTTP 500")
}

func TestOpeningAFileGivesNoPage(t *testing.T) {
	u := visit(t, `<title>Home</title>Milk`, "/prices.bin", "content")
	page := call[web.Page](u, "open", args{"url": "/prices.bin"})
	if page.Download == nil || page.Download.Name != "prices.bin" || page.Title != "" || page.Status != 0 {
		t.Errorf("%+v", page)
	}
}
