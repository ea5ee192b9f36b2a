# The commands that use no model. Their caller names the control, and a consequential one in full, so they need no consent.

flow "prima_target" {
  description = "The one control that a ref or a name means. It never substitutes another."

  input "target" { type = string }
  input "role" { type = string }
  input "within" { type = string }

  locals { is_ref = can(regex("^d\\d+e\\d+$", input.target)) }

  step "browser.locate" "found" {
    when      = !local.is_ref
    otherwise = { count = 1, controls = [] }
    name      = input.target
    role      = input.role
    within    = input.within
  }

  step "browser.read" "page" {
    when      = step.found.count == 0
    otherwise = null
  }

  step "run.fail" "not_one" {
    when    = step.found.count != 1
    message = "${step.found.count} controls match ${jsonencode(input.target)}, so nothing was done. Name one of these by its ref."
    result  = { controls = step.found.count == 0 ? step.page.controls : step.found.controls }
  }

  require {
    that    = !anytrue([for c in step.found.controls : contains(c.states, "disabled")])
    message = "${jsonencode(input.target)} is disabled, so nothing was done."
  }

  result = {
    ref      = local.is_ref ? input.target : step.found.controls[0].ref
    controls = step.found.controls
    label    = join("", [for c in step.found.controls : "${c.role} ${jsonencode(c.name)}"])
  }
}

flow "prima_in_full" {
  description = "Fails if a part of a name would pick something consequential."

  input "given" { type = string }
  input "matches" { type = list(object({ name = string, href = optional(string, "") })) }

  step "flow.harms" "words" {}
  step "flow.harm_words" "said" { controls = input.matches }

  locals {
    names   = [for name in concat([input.given], input.matches[*].name) : join(" ", regexall("[\\pL\\pN]+", lower(name)))]
    flagged = [for i, match in input.matches : match.name if can(regex("\\b(?:${join("|", values(step.words))})\\b", step.said[i]))]
  }

  require {
    that    = length(local.flagged) == 0 || contains(slice(local.names, 1, length(local.names)), local.names[0])
    message = "${jsonencode(input.given)} is only a part of ${jsonencode(join(", ", local.flagged))}, which is consequential, so nothing was done. Name it in full."
  }
}

flow "prima_acted" {
  description = "Gives an input's outcome with its control, and fails if the input came to nothing."

  input "outcome" { type = any }
  input "control" { type = string }

  locals {
    report    = merge(input.outcome, { control = input.control })
    dismissed = [for d in input.outcome.dialogs : d.text if d.type == "confirm" && !d.accepted]
  }

  step "run.fail" "no_page" {
    when    = input.outcome.page.url == "about:blank" && !input.outcome.changed
    message = "No page is open. Open a full URL first."
  }
  step "run.fail" "dismissed" {
    when    = length(local.dismissed) > 0
    message = "The page asked ${jsonencode(join(" ", local.dismissed))}, and that was dismissed. To accept it, repeat the command with --accept-dialog."
    result  = local.report
  }

  result = local.report
}

flow "prima_click" {
  description = "Clicks a control."

  input "target" {
    type        = string
    description = "a ref or a name"
  }
  input "role" {
    type    = string
    default = ""
  }
  input "within" {
    type        = string
    default     = ""
    description = "text of the control's row, card or dialog"
  }
  input "accept_dialog" {
    type        = bool
    default     = false
    description = "accept a native confirm"
  }

  step "flow.prima_target" "target" {
    target = input.target
    role   = input.role
    within = input.within
  }
  step "flow.prima_in_full" "named" {
    given   = input.target
    matches = step.target.controls
  }
  step "browser.click" "click" {
    ref           = step.target.ref
    accept_dialog = input.accept_dialog
  }
  step "flow.prima_acted" "acted" {
    outcome = step.click
    control = step.target.label
  }

  result = step.acted
}

flow "prima_type" {
  description = "Replaces a field's text."

  input "target" { type = string }
  input "text" { type = string }
  input "role" {
    type    = string
    default = ""
  }
  input "within" {
    type        = string
    default     = ""
    description = "text of the field's row, card or dialog"
  }
  input "submit" {
    type        = bool
    default     = false
    description = "press Enter afterwards"
  }
  input "accept_dialog" {
    type        = bool
    default     = false
    description = "accept a native confirm"
  }

  step "flow.prima_target" "target" {
    target = input.target
    role   = input.role
    within = input.within
  }
  step "browser.type" "type" {
    ref           = step.target.ref
    text          = input.text
    submit        = input.submit
    accept_dialog = input.accept_dialog
  }
  step "flow.prima_acted" "acted" {
    outcome = step.type
    control = step.target.label
  }

  result = step.acted
}

flow "prima_choose" {
  description = "Picks an option of a list."

  input "target" { type = string }
  input "option" { type = string }
  input "within" {
    type        = string
    default     = ""
    description = "text of the list's row, card or dialog"
  }
  input "accept_dialog" {
    type        = bool
    default     = false
    description = "accept a native confirm"
  }

  step "flow.prima_target" "target" {
    target = input.target
    role   = ""
    within = input.within
  }
  step "flow.prima_in_full" "named" {
    given   = input.option
    matches = [for option in flatten(step.target.controls[*].options) : { name = option } if replace(lower(option), lower(input.option), "") != lower(option)]
  }
  step "browser.choose" "choose" {
    ref           = step.target.ref
    option        = input.option
    accept_dialog = input.accept_dialog
  }
  step "flow.prima_acted" "acted" {
    outcome = step.choose
    control = step.target.label
  }

  result = step.acted
}

flow "prima_press" {
  description = "Presses a key, such as Enter or Control+a."

  input "key" { type = string }
  input "accept_dialog" {
    type        = bool
    default     = false
    description = "accept a native confirm"
  }

  step "browser.press" "press" {
    key           = input.key
    accept_dialog = input.accept_dialog
  }
  step "flow.prima_acted" "acted" {
    outcome = step.press
    control = ""
  }

  result = step.acted
}

flow "prima_screenshot" {
  description = "Saves a picture of the viewport."

  step "browser.screenshot" "shot" {}
  step "session.save_image" "file" { png = step.shot.png }

  result = { path = step.file }
}

flow "prima_assert" {
  description = "Asserts text, no_text, message, url, title, control or count, and fails unless it holds."

  input "kind" { type = string }
  input "text" {
    type        = string
    description = "for control and count, the control's name"
  }
  input "role" {
    type    = string
    default = ""
  }
  input "within" {
    type        = string
    default     = ""
    description = "text of the row, card or dialog to look in"
  }
  input "state" {
    type        = string
    default     = ""
    description = "for control: checked, disabled, …"
  }
  input "value" {
    type        = string
    default     = null
    description = "for control: the exact value"
  }
  input "count" {
    type        = number
    default     = 1
    description = "for count: how many"
  }

  locals { names_control = contains(["control", "count"], input.kind) }

  step "navigator.run_assertion" "check" {
    kind   = input.kind
    text   = local.names_control ? "" : input.text
    name   = local.names_control ? input.text : ""
    role   = input.role
    within = input.within
    state  = input.state
    value  = input.value
    count  = input.count
  }

  require {
    that    = step.check.passed
    message = step.check.text
  }

  result = { assertions = [{ text = step.check.text, passed = true }] }
}
