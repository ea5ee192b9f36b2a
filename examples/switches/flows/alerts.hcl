# One decision, switched per flow. Compare `engine list --flow staging` with `engine list --flow production`.
decision "known_noise" {
  input "alert" { type = string }

  state = { alert = input.alert }

  choice "kind" {
    question = "Which harmless, known kind of alert is `alert`?"
    options  = ["nightly backup finished", "certificate renewed", "cache warmed"]
    match    = input.alert
  }

  agrees = null # the fallback pages for every alert

  approve { result = "mute" }
  fallback { result = "page" }
}

flow "staging" {
  input "alert" { type = string }

  step "decision.known_noise" "action" { alert = input.alert }

  result = step.action
}

flow "production" {
  input "alert" { type = string }

  shortcuts = { known_noise = false }

  step "flow.staging" "action" { alert = input.alert }

  result = step.action
}

# It pages as production does, and the journal shows what the model would have muted.
flow "canary" {
  input "alert" { type = string }

  modes = { known_noise = "shadow" }

  step "flow.staging" "action" { alert = input.alert }

  result = step.action
}
