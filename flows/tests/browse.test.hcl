locals {
  form = {
    title = "Flights"
    controls = [
      { ref = "d1e1", role = "textbox", name = "From", ops = ["type"] },
      { ref = "d1e2", role = "button", name = "Search", ops = ["click"] },
      { ref = "d1e3", role = "button", name = "Clear", ops = ["click"] },
    ]
  }
  step = { goal = "find flights", page = local.form, history = [] }
}

test "a sure operation and target make a move" {
  run    = decision.next_move
  inputs = local.step

  answer "next_move" "operation" {
    pick        = "Click an element"
    probability = 0.6
  }
  answer "next_move" "target" {
    key         = "click"
    pick        = "button Search"
    probability = 0.6
  }
  answer "next_move" "risky" { pick = "None of them would" }

  expect { result = { operation = "click", ref = "d1e2", text = "", none_risky = true } }
}

test "a product under 0.36 goes to the chat model" {
  run    = decision.next_move
  inputs = local.step

  answer "next_move" "operation" {
    pick        = "Click an element"
    probability = 0.6
  }
  answer "next_move" "target" {
    key         = "click"
    index       = 0
    probability = 0.59
  }
  mock "prima.propose" { result = { operation = "blocked" } }

  expect {
    reasons = { next_move = "below_threshold" }
    calls   = { "prima.propose" = 1 }
  }
}

test "a value goes to the field of its name, and one without a field is left" {
  run    = decision.place_values
  inputs = { goal = "fly", names = ["from", "colour"], fields = [local.form.controls[0]] }

  expect { result = { from = "d1e1" } }
}

test "no value is placed after a timeout" {
  run    = decision.place_values
  inputs = { goal = "fly", names = ["from"], fields = [local.form.controls[0]] }

  answer "place_values" "field" { timeout = true }

  expect {
    result  = {}
    reasons = { place_values = "timeout" }
  }
}
