flow "replay" {
  description = "Runs one scenario from its recording, and hands it to Tester and Pilot where that no longer fits."

  input "scenario" {
    type = object({ title = string, notes = optional(string, ""), steps = optional(list(string), []), expected = list(string) })
  }
  input "url" { type = string }
  input "marker" { type = string }
  input "budget" { type = any }
  input "moves" { type = any }
  input "heal" {
    type        = bool
    description = "whether a model may be asked"
  }

  step "qa.visit" "start" {
    url     = input.url
    sign_in = true
  }

  step "tester.replay" "replay" {
    scenario = input.scenario
    moves    = input.moves
    heal     = input.heal
  }

  step "tester.run" "run" {
    when      = input.heal && !step.replay.settled
    otherwise = step.replay.result
    scenario  = input.scenario
    marker    = input.marker
    budget    = input.budget
    resume    = step.replay.progress
  }

  result = step.run
}

# Replay calls it by name. After an approval the recorded assertions still run, and Pilot gives the verdict.
decision "recorded_control" {
  description = "Picks the control that now stands for a recorded one."

  input "scenario" { type = string }
  input "move" { type = string }
  input "recorded" { type = object({ role = string, name = string, context = optional(string, "") }) }
  input "controls" { type = list(browser.control) }

  returns = string # a ref, or "" for a miss
  state   = { scenario = input.scenario, step = input.move }

  locals {
    namesakes = [for c in input.controls : c if lower(c.name) == lower(input.recorded.name)]
    # No control of another row or card is on offer, whatever the model would say.
    # But one that had no context may have gained one, if it is still alone with its name.
    offered = [
      for c in input.controls : c
      if c.context == input.recorded.context || (input.recorded.context == "" && join(" ", local.namesakes[*].ref) == c.ref)
    ]
  }

  choice "control" {
    question    = "The page has changed since `step` was recorded. Which listed control now does what the step's control did?"
    options     = local.offered
    label       = "${option.role} ${option.name} (${option.context})"
    min_options = 1
    match       = length(setintersection(local.namesakes[*].ref, local.offered[*].ref)) == 1 ? input.recorded.name : "" # spelling cannot tell what a new name means
  }

  agrees = null # the fallback settles nothing, so there is nothing to compare

  approve { result = answer.control.value.ref }
  fallback { result = "" }
}
