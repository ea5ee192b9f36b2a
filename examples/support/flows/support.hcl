# engine run support --inputs tickets.csv --parallel 8 --output routed.csv --chat-model ollama/qwen3
flow "support" {
  description = "Routes a bank's ticket to a queue."
  repeatable  = true

  input "ticket" { type = string }

  step "decision.queue" "queue" { ticket = input.ticket }

  result = step.queue
}

decision "queue" {
  input "ticket" { type = string }

  locals {
    queues = [
      "balance", "bill balance", "bill due", "freeze account", "interest rate", "order checks", "pay bill", "pin change",
      "report fraud", "routing", "spending history", "transactions", "transfer",
    ]
  }

  state = { ticket = input.ticket }

  choice "queue" {
    question = "Which queue should handle `ticket`?"
    options  = local.queues
    match    = join(" ", regexall("\\b(?:${replace(join("|", local.queues), " ", "|")})\\b", lower(input.ticket))) # the queues' own words in the ticket
  }

  audit = 0.05 # `engine decisions` then shows how often the shortcut and the chat model disagree

  approve { result = answer.queue.value }

  fallback {
    step "chat.ask" "ask" {
      system  = "Name the queue for a bank customer's ticket."
      prompt  = input.ticket
      options = concat(local.queues, ["other"])
    }
    result = step.ask.text
  }
}
