# A flow, not a decision, so that the rule holds whatever is switched off.
flow "safe_links" {
  description = "The controls that a shortcut may follow: unflagged links that only navigate, each once."

  input "controls" { type = list(browser.control) }

  returns = list(browser.control)

  step "flow.harms" "words" {}

  locals { links = [for c in input.controls : c if c.href != null] }

  step "flow.harm_words" "said" { controls = local.links }

  locals {
    flagged = "\\b(?:${join("|", values(step.words))})\\b"
    # Where each name and address occurs. A link that stands twice would split a model's vote.
    places = { for i, c in local.links : "${c.name} ${c.href}" => i... }
  }

  result = [for i, c in local.links : c if local.places["${c.name} ${c.href}"][0] == i && !can(regex(local.flagged, step.said[i]))]
}
