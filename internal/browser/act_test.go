package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/engine/engine/plugins/sdk/web"
)

func TestClickLandsOnItsControlOrNowhere(t *testing.T) {
	u := visit(t, `<button onpointerdown="if(event.isTrusted)o.append('real')">Real</button><button disabled>Off</button>
<li><span id=r>Ann</span> <button onclick="o.append('wrong')">Delete</button></li><button onclick="r.textContent='Bob'">Recycle</button>
<button onmouseover="wall.hidden=false" onclick="o.append('wrong')">Trap</button><p id=o></p>
<div id=wall hidden style="position:fixed;inset:0" onclick="o.append('wrong')">Cookies</div>`)
	deleteAnn := args{"ref": u.ref("Delete")}
	u.click("Real")
	u.click("Recycle")
	u.fails("stale", "click", deleteAnn)
	u.fails("disabled", "click", args{"ref": u.ref("Off")})
	u.fails("stale", "type", args{"ref": "d1e999", "text": "x", "submit": true})
	u.fails("unknown_ref", "click", args{"ref": "#absent"})
	for _, name := range []string{"Trap", "Real"} {
		failure := u.fails("covered", "click", args{"ref": u.ref(name)})
		has(t, []any{failure.Message, failure.MayHaveActed}, "Cookies", "false")
	}
	call[string](u, "assert_text", args{"text": "real", "css": "#o", "wait_ms": 0})
	old := args{"ref": u.ref("Real")}
	u.do("reload", args{})
	u.fails("stale", "click", old)
	same(t, names(call[web.Matches](u, "control_at", args{"x": 20, "y": 18}).Controls), "Real")
	has(t, u.do("click_at", args{"x": 20, "y": 18}).Changes.TextAdded, "real")
}

func TestTypeAndChoose(t *testing.T) {
	u := visit(t, `<form onsubmit="o.append('sent');return false"><input aria-label=text value=old></form><input aria-label=number type=number>
<input aria-label=date type=date><input aria-label=time type=time><input aria-label=month type=month><input aria-label=week type=week>
<input aria-label=local type=datetime-local><input aria-label=range type=range><textarea aria-label=area></textarea>
<div aria-label=rich contenteditable><b>old</b></div><input aria-label=short maxlength=2><p id=o></p>
<select aria-label=Size onchange="o.append('<'+value+event.isTrusted+'>')"><option>S<option>M<option>大<option>Mini<option disabled>XL</select>
<select aria-label=Many multiple><option>a<option>b</select><div role=combobox aria-label=City id=c onclick="l.hidden=false">none</div>
<ul role=listbox id=l hidden onclick="c.textContent=event.target.textContent;hidden=true"><li role=option>Oslo<li role=option>Rome</ul>`)
	for name, text := range map[string]string{
		"text": "Grüße, 世界!", "number": "-1.5", "date": "2031-02-03", "time": "17:05", "month": "2031-11", "week": "2031-W07",
		"local": "2031-02-03T04:05", "range": "70", "area": "a\nb", "rich": "new text",
	} {
		u.do("type", args{"ref": u.ref(name), "text": text})
		same(t, u.control(name).Value, text)
	}
	u.do("type", args{"ref": u.ref("text"), "text": "", "submit": true})
	u.fails("bad_value", "type", args{"ref": u.ref("date"), "text": "tomorrow"})
	same(t, u.fails("value_not_kept", "type", args{"ref": u.ref("short"), "text": "abc"}).MayHaveActed, "true")
	for _, choice := range []string{"Size Mini", "Size 大", "Size s", "Many a", "Many b", "City Rome"} {
		name, option, _ := strings.Cut(choice, " ")
		u.do("choose", args{"ref": u.ref(name), "option": option})
	}
	u.shows("sent<Minitrue><大true><Strue>")
	same(t, u.control("Many").Value+" "+u.control("City").Value, "a, b Rome")
	has(t, u.fails("no_such_option", "choose", args{"ref": u.ref("Size"), "option": "L"}), `"Mini"`)
	u.fails("disabled", "choose", args{"ref": u.ref("Size"), "option": "XL"})
}

func TestAHintBesideAFieldKeepsItsRef(t *testing.T) {
	u := visit(t, `<form aria-label=Join><div class=field><label>A <input oninput="h.append('Required')"></label><i></i></div>
<div class=field><label>B <input></label><i id=h></i></div></form>`)
	for _, ref := range []string{u.ref("A"), u.ref("B")} {
		u.do("type", args{"ref": ref, "text": "x"})
	}
	same(t, u.control("B").Value+u.control("B").Context, "xRequired")
}

func TestPressHoverAndDrag(t *testing.T) {
	u := visit(t, `<style>#m:not(:hover)+a{display:none}</style><button id=m>Menu</button><a href=/a>Item</a><p id=o></p>
<input aria-label=Field onkeydown="event.ctrlKey&&o.append(event.key+'!')"><p draggable=true>Card</p>
<p id=bin ondragover="return false" ondrop="o.append('dropped')">Bin</p>`)
	same(t, names(u.do("hover", args{"ref": u.ref("Menu")}).Changes.Added), "Item")
	u.do("press", args{"ref": u.ref("Field"), "key": "Control+q"})
	u.do("drag", args{"ref": u.ref("Card"), "to": call[web.Matches](u, "locate", args{"css": "#bin"}).Controls[0].Ref})
	u.shows("q!dropped")
	u.fails("invalid", "press", args{"key": "Entr"})
}

// lateResults are the ways in which a click's result comes late.
var lateResults = map[string]string{
	"sync": "show()", "fetch150": "get(150).then(show)", "fetch900": "get(900).then(show)", "timer300": "setTimeout(show,300)",
	"timer800": "setTimeout(show,800)", "debounce": "setTimeout(()=>get(400).then(show),300)", "chain": "get(700).then(()=>get(700)).then(show)",
	"xhr":  "x=new XMLHttpRequest;x.open('GET','/slow?ms=200');x.onload=()=>setTimeout(show,100);x.send()",
	"busy": "disabled=true;ariaBusy=true;setTimeout(()=>{ariaBusy=false;show()},1500)",
}

// latePage polls in the background in three ways, and has a request that never ends.
func latePage() string {
	page := `<p id=o></p><script>show=()=>o.textContent='ARRIVED '+Date.now();get=ms=>fetch('/slow?ms='+ms).then(r=>r.text())
setInterval(()=>get(250),200);(async()=>{for(;;){await get(20);await new Promise(r=>setTimeout(r,200))}})()
;(function spin(){requestAnimationFrame(spin)})();fetch('/collect?ms=999999')</script>`
	for name, script := range lateResults {
		page += `<button onclick="o.textContent='';` + script + `">` + name + `</button>`
	}
	return page
}

func TestWaitsForTheClicksOwnWork(t *testing.T) {
	u := visit(t, latePage())
	for name := range lateResults {
		outcome := u.click(name)
		has(t, []any{name, outcome.Settled, outcome.Page.Text, outcome.Page.Notes}, "ARRIVED", " true ")
	}
}

func TestWaitSaysWhenItHitsItsCap(t *testing.T) {
	b := New(Config{SettleCap: 500 * time.Millisecond}, nil)
	defer b.Close()
	u := newUser(t, b, serve(t, map[string]string{"/": `<script>requestAnimationFrame=()=>{}</script><button onclick="fetch('/slow?ms=999999')">Hang</button>`}))
	u.open(u.URL)
	has(t, []any{u.click("Hang").Settled, u.page.Notes}, "false", "cap", "/slow")
}

func TestOpenWaitsThroughRedirectsAndLateRendering(t *testing.T) {
	hop := func(to string) string {
		return `<script>setTimeout(()=>location.replace('` + to + `?ms=200'),100)</script>`
	}
	visit(t, hop("/b"), "/b", hop("/c"), "/c", `<body><script>setTimeout(()=>document.body.innerHTML='<button>Late</button>',600)</script>`).control("Late")
}

func TestOpenWaitsForALongTimerOnlyOnABlankPage(t *testing.T) {
	visit(t, `Loading…<script>setTimeout(()=>document.body.innerHTML='<button>Late</button>',1500)</script>`).control("Late")
	same(t, visit(t, `Signed out<script>setTimeout(()=>location.reload(),6e5)</script>`).page.Notes, "[]")
}

func TestTickingDialogStaysClickable(t *testing.T) {
	u := visit(t, `<div role=dialog><h2>Fare</h2><p id=p></p><button onclick=parentNode.remove()>Done</button></div><script>n=0;setInterval(()=>window.p&&(p.textContent=++n>9?'dear '+n:n),100)</script>`)
	call[string](u, "assert_text", args{"text": "dear", "wait_ms": 30000})
	same(t, names(u.click("Done").Changes.Removed), "Done")
}

func TestDialogsTabsAndHistory(t *testing.T) {
	u := visit(t, `<script>alert('Notice')</script><button onclick="o.append(confirm('Delete all?'))">Wipe</button><p id=o></p>
<button onclick="console.error('oops');fetch('/missing')">Break</button><a href=/bill target=_blank>Bill</a> <a href="/bill?ms=200">Here</a>
<button onclick="window.open('/bill')">Popup</button>`, "/bill", `Total 5 <button onclick=window.close()>Close</button>`)
	has(t, u.page.Notes, "alert", "Notice")
	same(t, u.click("Wipe").Dialogs, "[{confirm Delete all? false}]")
	u.do("click", args{"ref": u.ref("Wipe"), "accept_dialog": true})
	u.shows("falsetrue")
	broken := u.click("Break")
	has(t, []any{broken.ConsoleErrors, broken.FailedRequests}, "oops", "404 GET")
	has(t, u.click("Bill").NewTabs, "t2", "/bill")
	u.shows("Total 5")
	u.page = call[web.Page](u, "switch_tab", args{"id": "t1"})
	has(t, u.click("Popup").NewTabs, "t3")
	u.click("Close")
	u.page = call[web.Page](u, "close_tab", args{"id": "t2"})
	same(t, len(call[web.Tabs](u, "tabs", args{}).Tabs), "1")
	same(t, u.click("Here").Changes.Navigated, "true")
	u.do("back", args{})
	u.control("Wipe")
}

func TestUploadAndDownload(t *testing.T) {
	u := visit(t, `<label>Photo<input type=file hidden></label><a href=/file download=report.txt>Report</a>`, "/file", "content")
	folder, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside.txt")
	u.session.config.UploadDir = folder
	for _, err := range []error{os.WriteFile(outside, nil, 0o600), os.WriteFile(folder+"/in.txt", nil, 0o600), os.Symlink(outside, folder+"/link")} {
		same(t, err, "<nil>")
	}
	u.ctx = Untrusted(u.ctx)
	for _, name := range []string{outside, "link"} {
		u.fails("upload_refused", "upload", args{"ref": u.ref("Photo"), "files": []string{name}})
	}
	u.do("upload", args{"ref": u.ref("Photo"), "files": []string{"in.txt"}})
	same(t, u.control("Photo").Value, "in.txt")
	file := call[web.Download](u, "download", args{"ref": u.ref("Report")})
	content, _ := os.ReadFile(file.Path)
	has(t, filepath.Base(file.Path)+string(content), "report.txt", "content")
}

func TestRecoversFromACrashedTab(t *testing.T) {
	u := visit(t, `<button>Here</button>`)
	_ = u.session.lastView.doc.target.Call(u.ctx, proto.PageCrash{}, nil) // it never answers
	u.fails("tab_crashed", "read", args{})
	u.do("reload", args{})
	u.click("Here")
}
