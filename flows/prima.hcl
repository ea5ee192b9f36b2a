flow "prima_do" {
  description = "Carries out instructions in order, such as: click Save. It stops at the first that it cannot."
  mcp         = true

  input "instructions" { type = list(string) }
  input "values" {
    type        = map(string)
    default     = {}
    description = "texts for fields, by the field's name or ref"
  }
  input "resume" {
    type        = bool
    default     = false
    description = "go on from a hand-back"
  }
  input "click" {
    type    = string
    default = ""
  }
  input "confirm" {
    type    = string
    default = ""
  }

  step "prima.do" "do" {
    instructions = input.instructions
    values       = input.values
    resume       = input.resume
    click        = input.click
    confirm      = input.confirm
  }

  result = step.do
}

flow "prima_verify" {
  description = "Verifies a claim about the current page by assertions."
  mcp         = true

  input "claim" { type = string }

  step "navigator.verify" "verify" { claim = input.claim }

  locals { held = alltrue(step.verify.assertions[*].passed) }

  step "tester.weigh" "weighed" {
    when       = local.held && length(step.verify.assertions) > 0
    otherwise  = [for a in step.verify.assertions : { text = a.text, passed = a.passed, no_evidence = "" }]
    claim      = input.claim
    assertions = step.verify.assertions
  }

  locals {
    report = {
      assertions = step.weighed
      opinion    = step.verify.judgement
    }
  }

  step "run.fail" "failed" {
    when    = !local.held
    message = "The claim does not hold."
    result  = local.report
  }

  step "run.hand_back" "unverified" {
    when    = !step.verify.verified || !anytrue([for a in step.weighed : a.no_evidence == null || a.no_evidence == ""])
    reason  = "unverified"
    message = step.verify.verified ? "No assertion is evidence for the claim. Restate it with the page's words." : step.verify.advice
    result  = local.report
  }

  result = local.report
}

flow "prima_ask" {
  description = "Answers a question about the current page. The answer is a model's opinion."
  mcp         = true

  input "question" { type = string }

  step "prima.answer" "answer" { question = input.question }

  result = { opinion = step.answer }
}

flow "prima_state" {
  description = "The current page's text and controls."
  mcp         = true

  input "scope" {
    type        = string
    default     = "viewport"
    description = "viewport or page"
  }
  input "find" {
    type        = string
    default     = ""
    description = "keep only what is near these words"
  }

  step "browser.read" "page" {
    scope = input.scope
    find  = input.find
  }

  result = step.page
}

flow "prima_report" {
  description = "Writes the session's commands and results to a Markdown file."
  mcp         = true

  step "session.report" "report" {}

  result = { path = step.report }
}
