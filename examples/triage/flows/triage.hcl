decision "route" {
  input "ticket" { type = string }

  state = { ticket = input.ticket } # what the model reads

  choice "team" {
    question = "Which team should handle `ticket`?"
    options  = ["billing", "outage", "account"]
  }

  approve {
    result = answer.team.value
  }

  fallback {
    step "chat.ask" "ask" { prompt = "Name the team for this ticket: ${input.ticket}" }
    result = step.ask.text
  }
}

flow "triage" {
  input "ticket" { type = string }

  step "decision.route" "team" { ticket = input.ticket }

  result = step.team
}
