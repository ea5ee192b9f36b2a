# Every move that a model proposes passes here. The rules are in a flow, so they hold when decisions are switched off.
flow "consent" {
  description = "Asks the user before a move, unless the rules leave it unflagged and it is shown to be harmless."

  input "operation" {
    type        = string
    description = "click, type, choose or enter"
  }
  input "control" { type = browser.control }
  input "option" {
    type    = string
    default = ""
  }
  input "page" { type = browser.page }
  input "cleared" {
    type        = bool
    default     = false
    description = "an approved answer found nothing risky here, or the user's instruction names the control exactly"
  }
  input "dialog" {
    type        = string
    default     = ""
    description = "the native confirm that the move is known to raise"
  }
  input "agreed" {
    type        = bool
    default     = false
    description = "the user has agreed to this move since it was handed back"
  }
  input "hand_back" {
    type        = any
    default     = null
    description = "what the caller gets if there is nobody to ask"
  }

  step "flow.harms" "words" {}
  step "run.status" "run" {}

  # Enter in a field presses its form's button.
  step "flow.pressed_by_enter" "pressed" {
    when      = input.operation == "enter"
    otherwise = []
  }

  step "flow.harm_words" "said" {
    controls  = concat([input.control, merge(input.control, { name = input.option, context = "" })], step.pressed)
    page_text = input.page.text
  }

  locals {
    flagged = input.agreed || input.dialog != "" || input.operation != "type" && can(regex("\\b(?:${join("|", values(step.words))})\\b", join(" ", step.said)))
    plain = input.operation == "type" || (input.operation == "click" && (
      input.control.href != null || input.control.role == "tab" || contains(input.control.ops, "type") ||
      contains(input.control.states, "expanded") || contains(input.control.states, "collapsed")
    ))

    what = {
      click  = "Click ${input.control.role} ${jsonencode(input.control.name)}"
      type   = "Type into ${jsonencode(input.control.name)}"
      choose = "Choose ${jsonencode(input.option)} in ${jsonencode(input.control.name)}"
      enter  = "Press Enter in ${jsonencode(input.control.name)}${join("", [for name in step.pressed[*].name : ", which presses ${jsonencode(name)}" if name != input.control.name])}"
    }[input.operation]
    where = input.control.context == "" ? "" : " (${jsonencode(input.control.context)})"
  }

  step "decision.harmless" "harmless" {
    when      = !local.flagged && !local.plain && !input.cleared && !step.run.consented
    otherwise = !local.flagged
    move      = "${local.what}${local.where}"
    page      = input.page
  }

  step "flow.ask_user" "user" {
    when      = !step.harmless && !step.run.consented
    move      = "${local.what}${local.where}${input.dialog == "" ? "" : " and accept ${jsonencode(input.dialog)}"} at ${input.page.url}"
    agreed    = input.agreed
    hand_back = input.hand_back
  }

  result = { by_user = !step.harmless || step.run.consented }
}

# A second request: a question cannot refer to another's answer in the same request.
decision "harmless" {
  description = "Clears one move as harmless, instead of asking the chat model. False means that the user is asked."

  input "move" { type = string }
  input "page" { type = browser.page }

  state = { move = input.move, title = input.page.title, page = substr(input.page.text, 0, 1500) }

  statement "safe" {
    question = "`move` only shows, searches, filters or fills in information."
  }

  step "chat.slots" "configured" {}

  agrees = step.configured.default ? fallback : null

  approve { result = true }

  fallback {
    step "chat.slots" "chat" {}
    step "prima.is_harmless" "ask" {
      when      = step.chat.default
      otherwise = false
      move      = input.move
      page      = input.page
    }
    result = step.ask
  }
}
