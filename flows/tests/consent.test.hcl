locals {
  search = { operation = "click", control = { role = "button", name = "Search" }, page = {} }
}

test "a move that is approved as harmless needs no consent" {
  run    = flow.consent
  inputs = local.search

  answer "harmless" "safe" { probability = 0.9 }
  mock "chat.slots" { result = {} }

  expect {
    result   = { by_user = false }
    branches = { harmless = "approve" }
  }
}

test "without an answer or a chat model the user is asked" {
  run    = flow.consent
  inputs = local.search

  answer "harmless" "safe" { undecided = true }
  mock "chat.slots" { result = {} }
  mock "browser.read" { result = {} }
  mock "session.remember" { result = null }
  mock "human.confirm" { result = true }

  expect {
    result = { by_user = true }
    calls  = { "human.confirm" = 1 }
  }
}

test "no answer clears a flagged control" {
  run    = flow.consent
  inputs = merge(local.search, { cleared = true, control = { role = "button", name = "Delete account" } })

  answer "harmless" "safe" { probability = 1 }
  mock "browser.read" { result = {} }
  mock "session.remember" { result = null }
  mock "human.confirm" { result = false }

  expect {
    status = "failed"
    calls  = { "human.confirm" = 1 }
  }
  assert { that = length(decisions) == 0 }
}
