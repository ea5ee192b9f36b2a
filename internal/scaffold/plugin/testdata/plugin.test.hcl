test "greet says hello" {
  run    = PLUGIN_NAME.greet
  inputs = { name = "world" }

  expect { result = "Hello, world" }
}

test "a short text costs no chat call" {
  run    = PLUGIN_NAME.summarize
  inputs = { text = "All is well." }

  answer "PLUGIN_NAME_short_enough" "short" { probability = 0.9 }

  expect {
    result = { summary = "All is well." }
    calls  = { "chat.complete" = 0 }
  }
}

test "any other text goes to the chat model" {
  run    = PLUGIN_NAME.summarize
  inputs = { text = "The build broke. It was mended. All is well." }

  answer "PLUGIN_NAME_short_enough" "short" { probability = 0.2 }
  mock "chat.complete" { result = { value = { summary = "The build works again." } } }

  expect { result = { summary = "The build works again." } }
}
