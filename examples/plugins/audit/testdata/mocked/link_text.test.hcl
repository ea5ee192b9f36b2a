test "a sure answer costs no chat call" {
  run    = audit.judge_link
  inputs = { text = "Prices", destination = "Our prices" }

  answer "audit_clear_link" "clear" { probability = 0.9 }

  expect {
    result   = { clear = true, reason = "The text names the destination." }
    branches = { audit_clear_link = "approve" }
    calls    = { "chat.complete" = 0 }
  }
}

test "an unsure answer leaves it to the chat model" {
  run    = audit.judge_link
  inputs = { text = "Stuff", destination = "Our prices" }

  answer "audit_clear_link" "clear" { probability = 0.6 }
  mock "chat.complete" { result = { value = { clear = false, reason = "It names nothing." } } }

  expect {
    result   = { clear = false, reason = "It names nothing." }
    branches = { audit_clear_link = "fallback" }
  }
}
