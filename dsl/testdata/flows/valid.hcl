decision "next_move" {
  input "page" { type = browser.page }

  returns = object({ operation = string, control = optional(browser.control), tries = optional(number, 1) })

  locals {
    verbs   = { click = "Click", type = "Type" }
    targets = { for op, _ in local.verbs : op => [for c in input.page.controls : c if contains(c.ops, op)] }
  }

  choice "operation" {
    question = "Which?"
    label    = option.label
    options = concat(
      [for op, cs in local.targets : { name = op, label = "${local.verbs[op]}: ${join(", ", cs[*].name)}" } if length(cs) > 0],
      [{ name = "done", label = "Done" }],
    )
  }

  choice "target" {
    for_each    = local.targets
    question    = "${local.verbs[each.key]}: which?"
    options     = each.value
    label       = option.name
    min_options = 1
  }

  approve_if = answer.operation.value == null ? false : answer.operation.probability * answer.target[answer.operation.value.name].probability >= 0.36

  approve {
    result = { operation = answer.operation.value.name, control = try(answer.target[answer.operation.value.name].value, null) }
  }

  fallback { result = { operation = "done" } }
}

decision "settle" {
  input "outcomes" { type = list(object({ text = string, asserted = bool })) }

  threshold = 0.9

  choice "outcome" {
    for_each = input.outcomes
    question = "%{if each.value.asserted}Asserted: %{endif}${each.value.text}"
    options  = { yes = "it happened", no = "it did not" }
  }

  approve_if = anytrue(answer.outcome[*].approved)

  approve { result = [for i, a in answer.outcome : { text = input.outcomes[i].text, passed = a.value == "yes" } if a.approved] }
  fallback { result = [] }
}

decision "review" {
  before = pilot.review
  when   = !input.forced && length(local.names) > 0

  step "browser.read" "page" {}
  locals { names = step.page.controls[*].name }
  state = local.names

  statement "fine" { question = "Fine?" }

  approve { result = { guidance = null } }
  fallback { proceed = true }
}

flow "sealed_with_decisions" {
  shortcuts = { review = false }

  step "tester.run" "run" {}
  step "decision.settle" "quick" { outcomes = [{ text = step.run, asserted = true }] }
  locals { rest = [for o in step.quick : o.text if !o.passed] }
  step "chat.ask" "rest" {
    when      = length(local.rest) > 0
    otherwise = []
    for_each  = local.rest
    parallel  = 2
    timeout   = "5s"
    prompt    = each.value
    retry { attempts = 2 }
  }
  result = concat(step.rest[*].text, step.quick[*].text)
}
