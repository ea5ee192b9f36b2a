# The commands that use no model. Their caller names the control, so they need no consent.

flow "prima_target" {
  description = "The ref of the one control that a ref or a name means. It never substitutes another."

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

  result = local.is_ref ? input.target : step.found.controls[0].ref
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

  step "flow.prima_target" "ref" {
    target = input.target
    role   = input.role
    within = input.within
  }
  step "browser.click" "click" {
    ref           = step.ref
    accept_dialog = input.accept_dialog
  }

  result = step.click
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

  step "flow.prima_target" "ref" {
    target = input.target
    role   = input.role
    within = input.within
  }
  step "browser.type" "type" {
    ref    = step.ref
    text   = input.text
    submit = input.submit
  }

  result = step.type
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

  step "flow.prima_target" "ref" {
    target = input.target
    role   = ""
    within = input.within
  }
  step "browser.choose" "choose" {
    ref    = step.ref
    option = input.option
  }

  result = step.choose
}

flow "prima_press" {
  description = "Presses a key, such as Enter or Control+a."

  input "key" { type = string }

  step "browser.press" "press" { key = input.key }

  result = step.press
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
