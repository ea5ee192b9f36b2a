# A flow, not a decision, so that the rule holds whatever is switched off.
flow "safe_links" {
  description = "The controls that may be followed without consent: links that only navigate, each once."

  input "controls" { type = list(browser.control) }

  returns = list(browser.control)

  locals {
    # Some sites act on a plain link, so its name and its path are read too.
    acts = "(?:^|[^a-z])(?:delete|destroy|remove|revoke|deactivate|unsubscribe|(?:log|sign)[ _-]?(?:out|off))(?:[^a-z]|$)"

    links = [for c in input.controls : c if c.href != null]
    # Where each name and address occurs. A link that stands twice would split a model's vote.
    places = { for i, c in local.links : "${c.name} ${c.href}" => i... }
  }

  result = [
    for i, c in local.links : c
    if local.places["${c.name} ${c.href}"][0] == i && !can(regex(local.acts, lower("${c.name} ${regexreplace(c.href, "^[a-z]+://[^/]*", "")}")))
  ]
}
