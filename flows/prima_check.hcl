# The flow is sealed, since tester.run calls the verdict. It may still hold decisions.
flow "prima_check" {
  description = "Tests a scenario from the current page, and says what settled each expected outcome."
  mcp         = true

  input "scenario" { type = string }
  input "expected" {
    type        = list(string)
    default     = []
    description = "by default the scenario itself"
  }

  step "tester.run" "run" {
    scenario = { title = input.scenario, expected = length(input.expected) > 0 ? input.expected : [input.scenario] }
  }

  step "chat.slots" "chat" {}

  step "decision.settle_outcomes" "quick" {
    outcomes       = [for o in step.run.outcomes : { text = o.text, asserted = o.status == "passed" }]
    log            = step.run.steps
    has_screenshot = step.chat.vision
  }

  locals { rest = [for o in step.run.outcomes : o.text if !contains(step.quick[*].text, o.text)] }

  # One call for all the rest: the vision model with a screenshot, else the agentic model.
  step "prima.settle" "rest" {
    when       = length(local.rest) > 0
    otherwise  = []
    outcomes   = local.rest
    log        = step.run.steps
    screenshot = step.chat.vision
  }

  locals {
    settled = { for s in concat(step.quick, step.rest) : s.text => s... }

    # No opinion outweighs a failed assertion, or stands in for a missing one.
    outcomes = [
      for o in step.run.outcomes : {
        text       = o.text
        status     = o.status == "failed" || local.settled[o.text][0].status == "passed" ? o.status : local.settled[o.text][0].status
        settled_by = o.status == "failed" ? "a failed assertion" : local.settled[o.text][0].settled_by
        assertions = o.assertions
      }
    ]
    report = { verdict = step.run.status, reason = step.run.reason, outcomes = local.outcomes }
  }

  step "run.fail" "failed" {
    when    = step.run.status == "failed" || contains(local.outcomes[*].status, "failed")
    message = "The check failed."
    result  = local.report
  }

  step "run.hand_back" "unverified" {
    when    = step.run.status != "passed" || contains(local.outcomes[*].status, "unverified")
    reason  = step.run.status == "skipped" ? "skipped" : "unverified"
    message = "The check settled nothing for certain."
    result  = local.report
  }

  result = local.report
}

decision "settle_outcomes" {
  description = "Settles expected outcomes from a run's log in one request. It gives those that it settled, which may be none."

  input "outcomes" { type = list(object({ text = string, asserted = bool })) }
  input "log" { type = list(string) }
  input "has_screenshot" { type = bool }

  returns = list(object({ text = string, status = string, settled_by = string }))
  when    = !input.has_screenshot
  state   = { log = input.log }

  choice "outcome" {
    for_each = input.outcomes
    question = "What did the run in `log` establish about this outcome: ${each.value.text}"
    options  = ["it happened", "it did not happen"]
  }

  approve_if = anytrue(answer.outcome[*].approved)

  agrees = null # the fallback settles nothing, so there is nothing to compare

  approve {
    result = [
      for i, a in answer.outcome :
      { text = input.outcomes[i].text, status = a.index == 0 ? "passed" : "failed", settled_by = "the decision model" }
      if a.approved && (a.index == 1 || input.outcomes[i].asserted) # a pass needs an assertion
    ]
  }

  fallback { result = [] }
}
