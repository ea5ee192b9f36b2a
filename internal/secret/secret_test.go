package secret

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
)

const value = `p@ss "wörd"/42`

var (
	token = Placeholder("token")
	vault = NewVault([]Secret{
		{Name: "token", Value: value, Origins: []string{"https://App.example:443/login"}},
		{Name: "word", Value: "secret"},
		{Name: "unset", Env: "ENGINE_TEST_UNSET"},
	})
)

func TestFillsOnlyOnItsOwnOrigins(t *testing.T) {
	if got, err := vault.Fill("<"+token+">", "https://app.example/page"); err != nil || got != "<"+value+">" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, c := range [][3]string{
		{token, "http://app.example", `origins = [..., "http://app.example"]`},
		{token, "https://app.example.org", "is not for"},
		{token, "null", "without an http or https origin"},
		{Placeholder("unset"), "https://app.example", "ENGINE_TEST_UNSET"},
		{Placeholder("other"), "https://app.example", "names no secret"},
	} {
		if got, err := vault.Fill(c[0], c[1]); got != "" || err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}

func TestMasksEncodedForms(t *testing.T) {
	forms := []string{value, url.QueryEscape(value), url.PathEscape(value), `p@ss \"wörd\"/42`, strings.ToUpper(value)}
	for _, user := range []string{"", "a:", "abc:"} {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(user+value)))
	}
	for _, form := range forms {
		if masked := vault.Mask(form); !strings.Contains(masked, token) || vault.Mask(masked) != masked {
			t.Errorf("%q became %q, then %q", form, masked, vault.Mask(masked))
		}
	}
	if got := (*Vault)(nil).Mask(value); got != value {
		t.Errorf("a nil vault gave %q", got)
	}
}

func TestClipNeverCutsASecret(t *testing.T) {
	for limit := 3; limit < 16; limit++ {
		if got := vault.Clip("é "+value+" and more", limit); got != "é "+token+"…" {
			t.Errorf("limit %d gave %q", limit, got)
		}
	}
}

func TestAHeaderThatAServerMisreadsIsMasked(t *testing.T) {
	if got := NewVault([]Secret{{Name: "s", Value: "café-token"}}).Mask("Bearer cafÃ©-token"); got != "Bearer {{secret:s}}" {
		t.Error(got)
	}
}

func TestASecretThatIsCutShortIsMasked(t *testing.T) {
	v := NewVault([]Secret{{Name: "a", Value: "Tr0ub4dor &horse/99"}, {Name: "b", Value: "password123"}})
	if got := v.Mask("Tr0ub4dor &h… is no password"); got != "{{secret:a}}… is no password" {
		t.Error(got)
	}
}
