test "a ticket that names its queue needs no chat model" {
  run    = flow.support
  inputs = { ticket = "report fraud" }

  expect { result = "report fraud" }
}

test "any other goes to the chat model" {
  run    = flow.support
  inputs = { ticket = "someone has been using my card" }

  mock "chat.ask" { result = { text = "report fraud" } }

  expect { result = "report fraud" }
  assert { that = contains(calls["chat.ask"][0].options, "other") }
}
