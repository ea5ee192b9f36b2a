// Command engine-plugin-audit audits a site's links and basic accessibility.
package main

import (
	"embed"

	"github.com/engine/engine/plugins/sdk"
)

//go:embed flows
var flows embed.FS

func main() { sdk.Serve(plugin()) }

func plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:    "audit",
		Version: "0.1.0",
		Flows:   flows,
		Actions: []sdk.Action{
			sdk.Define("crawl", "Audits the current page and those of its origin that safe links lead to.", crawl,
				sdk.Calls("browser.open", "browser.read", "browser.locate", "flow.safe_links", "audit.judge_link")),
			sdk.Define("judge_link", "Asks the chat model whether a link's text tells where it leads.", judgeLink,
				sdk.Calls("chat.complete")),
		},
	}
}
