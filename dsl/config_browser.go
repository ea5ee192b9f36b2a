package dsl

import (
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Browser is the browser block. Paths are as written, and a zero value means the default.
type Browser struct {
	Path                          string
	Headed                        bool
	ViewportWidth, ViewportHeight int
	CDP, Proxy                    string
	AllowedOrigins                []string
	CAFile                        string
	CertificateExceptions         []string
	Sites                         []Site
	StateFile                     string
	UploadDir, DownloadDir        string
	SettleCap                     time.Duration
	NavigationCap                 time.Duration
	AssertCap                     time.Duration
}

// Site is what the browser sends with every request to one origin. Values may hold secrets' placeholders.
type Site struct {
	Origin             string
	Username, Password string
	Headers            map[string]string
}

var browserShape = shape{
	optional: []string{
		"path", "headed", "viewport_width", "viewport_height", "cdp", "proxy", "allowed_origins", "ca_file", "certificate_exceptions",
		"state_file", "upload_dir", "download_dir", "settle_cap", "navigation_cap", "assert_cap",
	},
	blocks: map[string][]string{"site": {"ORIGIN"}},
}

func (r *reporter) decodeBrowser(block *hclsyntax.Block, secrets map[string]Secret) Browser {
	attrs, sites := r.blockContent(block, browserShape)
	placeholders := map[string]cty.Value{}
	for name, secret := range secrets {
		placeholders[name] = cty.StringVal(secret.Placeholder)
	}
	withSecrets := *r
	withSecrets.diags, withSecrets.constants = nil, map[string]cty.Value{"secret": cty.ObjectVal(placeholders)}
	defer func() { r.add(withSecrets.diags) }()

	const largestScreen = 16384
	browser := Browser{
		Path: setting(r, attrs["path"], ""), Headed: setting(r, attrs["headed"], false),
		ViewportWidth: r.count(attrs["viewport_width"], 0, 1, largestScreen), ViewportHeight: r.count(attrs["viewport_height"], 0, 1, largestScreen),
		CDP: setting(r, attrs["cdp"], ""), Proxy: setting(r, attrs["proxy"], ""),
		AllowedOrigins: r.origins(attrs["allowed_origins"]),
		CAFile:         setting(r, attrs["ca_file"], ""), CertificateExceptions: r.origins(attrs["certificate_exceptions"]),
		StateFile: setting(r, attrs["state_file"], ""), UploadDir: setting(r, attrs["upload_dir"], ""), DownloadDir: setting(r, attrs["download_dir"], ""),
		SettleCap: r.duration(attrs["settle_cap"]), NavigationCap: r.duration(attrs["navigation_cap"]), AssertCap: r.duration(attrs["assert_cap"]),
	}
	seen := names{}
	for _, site := range sites {
		r.checkOrigin(site.Labels[0], site.LabelRanges[0])
		r.claim(seen, "site", site.Labels[0], site.DefRange())
		attrs, _ := r.blockContent(site, shape{optional: []string{"username", "password", "headers"}})
		r.dependsOn(attrs, "password", "username")
		browser.Sites = append(browser.Sites, Site{
			Origin: site.Labels[0], Username: setting(&withSecrets, attrs["username"], ""), Password: setting(&withSecrets, attrs["password"], ""),
			Headers: setting[map[string]string](&withSecrets, attrs["headers"], nil),
		})
	}
	return browser
}
