# Consent is for the page as the user was shown it: an amount that changes afterwards voids it.
flow "ask_user" {
  description = "Gets the user's consent to a move, and fails if they decline or the page shows anything new by then."

  input "move" { type = string }
  input "agreed" {
    type        = bool
    description = "the user has agreed since the last hand-back"
  }
  input "hand_back" { type = any }

  step "flow.page_facts" "before" {}
  step "session.recall" "earlier" {
    when      = input.agreed
    otherwise = null
    key       = "consent.facts"
  }

  locals { stands = step.earlier == null ? false : length(setsubtract(step.before, step.earlier)) == 0 }

  step "session.remember" "shown" {
    key   = "consent.facts"
    value = step.before
  }
  step "human.confirm" "user" {
    when      = !local.stands
    otherwise = true
    prompt    = "${input.agreed ? "The page has changed since you agreed. " : ""}${input.move}?"
    hand_back = input.hand_back
  }
  require {
    that    = step.user
    message = "The user declined: ${input.move}."
  }

  step "flow.page_facts" "after" {}
  require {
    that    = length(setsubtract(step.after, step.before)) == 0
    message = "The page changed while the user was asked, so nothing was done: ${input.move}."
  }

  result = true
}

flow "page_facts" {
  description = "The page's lines and the settings of its controls, without clocks."

  returns = list(string)

  step "browser.read" "page" { scope = "page" }

  result = concat(
    split("\n", regexreplace(step.page.text, "\\b\\d+:\\d\\d(?::\\d\\d)?\\b|\\b\\d+ ?(?:s|secs?|seconds?|mins?|minutes?)\\b", "")),
    [for c in step.page.controls : "${c.name} = ${c.value} ${contains(c.states, "checked")}"],
  )
}
