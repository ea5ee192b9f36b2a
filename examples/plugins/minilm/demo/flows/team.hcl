decision "team" {
  input "ticket" { type = string }

  state = { ticket = input.ticket }

  choice "team" {
    question = "Which team should handle `ticket`?"
    options  = ["billing and refunds", "service outage", "password reset"]
  }

  approve { result = answer.team.value }
  fallback { result = "front desk" }
}
