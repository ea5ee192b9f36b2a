flow "judge" {
  description = "The judge tool: answers an agent's closed question about the page, or says that it is not confirmed."

  input "question" { type = string }
  input "options" {
    type    = list(string)
    default = null
  }
  input "context" {
    type    = string
    default = ""
  }
  input "scenario" { type = string }
  input "steps" { type = list(string) }

  step "browser.snapshot" "page" {
    max_chars = 12000
    focus     = input.question
  }

  locals {
    state = {
      scenario = input.scenario
      page     = step.page.text
      steps    = slice(input.steps, max(0, length(input.steps) - 8), length(input.steps))
      context  = input.context
    }
  }

  step "decision.judge_statement" "statement" {
    when      = input.options == null
    otherwise = null
    question  = input.question
    state     = local.state
  }

  step "decision.judge_choice" "choice" {
    when      = input.options != null
    otherwise = null
    question  = input.question
    options   = input.options
    state     = local.state
  }

  result = coalesce(step.statement, step.choice, {
    answer     = "Not confirmed. The page does not settle this, which does not make it false. Gather more context or try another route."
    confidence = null
  })
}

decision "judge_statement" {
  description = "Confirms an agent's statement about the page."

  input "question" { type = string }
  input "state" { type = any }

  switch  = "tool"
  returns = object({ answer = string, confidence = number })
  state   = input.state

  statement "holds" { question = input.question }

  agrees = null # the fallback settles nothing, so there is nothing to compare

  approve { result = { answer = "yes", confidence = answer.holds.probability } }
  fallback { result = null }
}

decision "judge_choice" {
  description = "Picks one of an agent's options."

  input "question" { type = string }
  input "options" { type = list(string) }
  input "state" { type = any }

  switch  = "tool"
  returns = object({ answer = string, confidence = number })
  state   = input.state

  choice "pick" {
    question = input.question
    options  = input.options
  }

  agrees = null # the fallback settles nothing, so there is nothing to compare

  approve { result = { answer = answer.pick.value, confidence = answer.pick.probability } }
  fallback { result = null }
}
