locals {
  asked = { question = "The cart is empty.", scenario = "Empty the cart", steps = [] }
}

test "the judge confirms a sure statement" {
  run    = flow.judge
  inputs = local.asked

  answer "judge_statement" "holds" { probability = 0.8 }
  mock "browser.snapshot" { result = { text = "Your cart is empty" } }

  expect { result = { answer = "yes", confidence = 0.8 } }
}

test "an unlikely statement is not confirmed, never denied" {
  run    = flow.judge
  inputs = local.asked

  answer "judge_statement" "holds" { probability = 0.01 }
  mock "browser.snapshot" { result = {} }

  assert { that = substr(result.answer, 0, 13) == "Not confirmed" }
}

test "the judge picks an option" {
  run    = flow.judge
  inputs = merge(local.asked, { options = ["empty", "full"] })

  answer "judge_choice" "pick" { pick = "full" }
  mock "browser.snapshot" { result = {} }

  expect { result = { answer = "full", confidence = 1 } }
}

test "the judge follows the tool switch" {
  run    = flow.judge
  inputs = merge(local.asked, { options = ["empty", "full"] })
  tool   = false

  answer "judge_choice" "pick" { pick = "full" }
  mock "browser.snapshot" { result = {} }

  expect { reasons = { judge_choice = "tool_off" } }
}
