package dsl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/json"
	"golang.org/x/text/encoding/unicode"

	"github.com/engine/engine/dsl"
)

func flowWith(result string) string { return "flow \"f\" {\n  result = " + result + "\n}\n" }

func resultOf(t *testing.T, source string) cty.Value {
	t.Helper()
	program, problems := compile("", source)
	if problems != nil {
		t.Fatal(problems)
	}
	flow := program.Actions["flow.f"].Flow
	value, err := dsl.NewScope(&flow.Decl, cty.EmptyObjectVal).Eval(flow.Result)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	clean := flowWith("<<-END\n    één\n    twee\n  END")
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, saved := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": crlf, "both": "\ufeff" + crlf, "UTF-16": utf16, "no final newline": strings.TrimSpace(clean),
	} {
		if got := resultOf(t, saved); got.AsString() != "één\ntwee\n" {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}

func TestSlipsAndLimitsNameTheirCause(t *testing.T) {
	nested := func(open, shut string, n int) string {
		return flowWith(strings.Repeat(open, n) + "1" + strings.Repeat(shut, n))
	}
	for _, test := range []struct{ source, summary string }{
		{flowWith("70%"), "Percent sign in a number"},
		{flowWith("70 % # sure"), "Percent sign in a number"},
		{`flow "f" { result = 70% }`, "Percent sign in a number"},
		{flowWith("0,7"), "Decimal comma"},
		{flowWith(".7"), "Number without a leading zero"},
		{flowWith("15s"), "Duration without quotes"},
		{flowWith("“billing”"), "Curly quotes"},
		{flowWith(`"billing”`), "Curly quotes"},
		{"flow “f” {\n}\n", "Curly quotes"},
		{"flow \"f\" {\n\u00a0 result = 1\n}\n", "Invisible character"},
		{flowWith("true\n  && false"), "Line starts with an operator"},
		{flowWith("\"caf\xe9\""), "Invalid character encoding"},
		{"flow \"f\" {\n", "Unclosed configuration block"},
		{strings.Repeat(" ", dsl.MaxFileSize+1), "File too large"},
		{nested("(", ")", 1_000_000), "Nested too deeply"},
		{nested("[", "]", 70_000), "Nested too deeply"},
		{nested(`("`+")"+`"+`, ")", 200), "Nested too deeply"},
		{nested(`"${`, `}"`, 200), "Nested too deeply"},
		{strings.Repeat("a {\n", 200), "Nested too deeply"},
		{flowWith(`"` + strings.Repeat("%{if true}", 200) + `"`), "Nested too deeply"},
		{nested("!", "", 500_000), "Expression too long"},
		{nested("1+", "", 2000), "Expression too long"},
		{flowWith("{ for a in [] : a => " + strings.Repeat("true ?\n1 :", 2000) + "1 }"), "Expression too long"},
		{flowWith(`"${1e10000000}"`), "Number too long"},
		{flowWith(strings.Repeat("9", 200)), "Number too long"},
	} {
		_, problems := compile("", test.source)
		if len(problems) != 1 || problems[0].Summary != test.summary || len(problems.Error()) > 1000 {
			t.Errorf("%.60q: want just %q, got:\n%.1500s", test.source, test.summary, problems.Error())
		}
	}
}

func TestASyntaxErrorHidesNoOtherProblem(t *testing.T) {
	_, problems := compile("",
		"flow \"a\" {\n  result = inptu.x\n}\nflow \"b\" {\n  result = 70%\n}\n",
		"flow \"c\" {\n  step \"flow.b\" \"b\" {}\n  step \"chat.aks\" \"c\" {}\n}\n")
	var got []string
	for _, problem := range problems {
		got = append(got, fmt.Sprintf("%s:%d %s", problem.File, problem.Line, problem.Summary))
	}
	if want := "0.hcl:2 Unknown name; 0.hcl:5 Percent sign in a number; 1.hcl:3 Unknown action"; strings.Join(got, "; ") != want {
		t.Errorf("got %q", got)
	}
}

func TestAnyLetsMembersDiffer(t *testing.T) {
	got := resultOf(t, `flow "f" {
		returns = list(object({ name = string, data = map(any), note = optional(string) }))
		result  = [{ name = 1, data = { a = 1, b = [true] } }, { name = "two", data = {} }]
	}`)
	const want = `[{"data":{"a":1,"b":[true]},"name":"1","note":null},{"data":{},"name":"two","note":null}]`
	if encoded, _ := json.Marshal(got, got.Type()); string(encoded) != want {
		t.Errorf("got %s", encoded)
	}
}

func TestArithmeticIsDecimal(t *testing.T) {
	for _, claim := range []string{
		"0.6 * 0.6 >= 0.36 && !(0.6 * 0.6 > 0.36)", "0.9 * 0.4 == 0.36", "0.1 + 0.2 == 0.3", "1 - 0.3 - 0.7 == 0",
		"0.72 / 0.9 == 0.8", "1 / 3 * 3 == 1", "floor(0.29 * 100) == 29", `"${0.07 * 3}!" == "0.21!"`,
		"length({ for x in [1, 2] : x => x }) == 2", "alltrue([]) && !anytrue([]) && anytrue([false, true]) && !alltrue([true, null])",
	} {
		if resultOf(t, flowWith(claim)).False() {
			t.Errorf("%s is false", claim)
		}
	}
}
