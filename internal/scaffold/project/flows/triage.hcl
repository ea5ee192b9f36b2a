decision "route" {
  description = "Picks the team for a ticket."

  input "ticket" { type = string }

  state = { ticket = input.ticket } # what the model reads

  choice "team" {
    question = "Which team should handle `ticket`?"
    options  = ["billing", "outage", "account"]

    # The words that the embedded model looks for: here, any team that the ticket names.
    # It is undecided if there are two, or a negation.
    match = join(" ", regexall("billing|outage|account|\\bnot?\\b|\\w+n't", lower(input.ticket)))
  }

  # The shortcut, taken only when the answer is approved.
  approve {
    result = answer.team.value
  }

  # The usual path, taken in every other case. It could ask a chat model or a person.
  fallback {
    result = "front desk"
  }
}

flow "triage" {
  description = "Sends a ticket to a team."

  input "ticket" { type = string }

  step "decision.route" "team" { ticket = input.ticket }

  result = step.team
}
