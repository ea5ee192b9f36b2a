test "a sure answer takes the shortcut" {
  run    = flow.triage
  inputs = { ticket = "I was charged twice" }

  answer "route" "team" {
    pick        = "billing"
    probability = 0.93
  }

  expect {
    result   = "billing"
    branches = { route = "approve" }
  }
}

test "an unsure answer takes the usual path" {
  run    = flow.triage
  inputs = { ticket = "Something is odd" }

  answer "route" "team" {
    pick        = "outage"
    probability = 0.55
  }

  expect {
    result  = "front desk"
    reasons = { route = "below_threshold" }
  }
}
