locals {
  home = {
    controls = [
      { ref = "d1e1", role = "link", name = "Orders", href = "https://shop.test/orders" },
      { ref = "d1e2", role = "link", name = "Help", href = "https://shop.test/help" },
    ]
  }
  outcomes = [{ text = "It was saved", asserted = true }, { text = "Mail was sent", asserted = false }]
}

test "a link leads to the described page" {
  run    = decision.go_to_page
  inputs = { target = "the orders page", page = local.home }

  mock "browser.click" { result = { changed = true, page = { title = "Orders", url = "https://shop.test/orders" } } }

  expect {
    result   = { title = "Orders", url = "https://shop.test/orders" }
    branches = { go_to_page = "approve", arrived = "approve" }
  }
  assert { that = calls["browser.click"][0].ref == "d1e1" }
}

test "Navigator takes over when arrival is not confirmed" {
  run    = decision.go_to_page
  inputs = { target = "the orders page", page = local.home }

  mock "browser.click" { result = { changed = true, page = { title = "Sign in" } } }
  mock "navigator.reach" { result = { page = { title = "Orders" } } }

  expect {
    reasons = { go_to_page = "abandoned", arrived = "undecided" }
    calls   = { "navigator.reach" = 1 }
  }
}

test "an answer passes only an outcome that has an assertion" {
  run    = decision.settle_outcomes
  inputs = { outcomes = local.outcomes, log = [], has_screenshot = false }

  answer "settle_outcomes" "outcome" { pick = "it happened" }

  expect { result = [{ text = "It was saved", status = "passed", settled_by = "the decision model" }] }
}

test "with a screenshot no outcome is settled here" {
  run    = decision.settle_outcomes
  inputs = { outcomes = local.outcomes, log = [], has_screenshot = true }

  answer "settle_outcomes" "outcome" { pick = "it happened" }

  expect { result = [] }
}
