locals {
  verified = [{ claim = "The cart shows 2 items", page_digest = "p1" }]
  review   = { scenario = { title = "Buy a mug" }, recent_steps = ["clicked Add"] }
  twins    = [{ role = "button", name = "Edit", context = "Mug" }, { role = "button", name = "Edit", context = "Lamp" }]
}

test "a claim that means the same is reused" {
  run    = navigator.verify
  inputs = { claim = "There are 2 items in the cart", page_digest = "p1", verified = local.verified }

  answer "claim_already_verified" "same" { index = 0 }

  assert { that = result.verified && result.rests_on == "The cart shows 2 items" }
}

test "a claim with another number is verified anew, whatever the model says" {
  run    = navigator.verify
  inputs = { claim = "The cart shows 3 items", page_digest = "p1", verified = local.verified }

  answer "claim_already_verified" "same" { index = 0 }
  mock "navigator.verify" { result = { verified = false } }

  expect {
    reasons = { claim_already_verified = "too_few_options" }
    calls   = { "navigator.verify" = 1 }
  }
}

test "a claim that no assertion expresses gets an opinion" {
  run    = decision.claim_without_assertion
  inputs = { claim = "The page looks tidy", snapshot = "" }

  answer "claim_without_assertion" "shown" { probability = 0.9 }

  assert { that = result.judgement != null }
}

test "a failed request gives no opinion" {
  run    = decision.claim_without_assertion
  inputs = { claim = "The page looks tidy", snapshot = "" }

  answer "claim_without_assertion" "shown" { fail = true }

  assert { that = result.judgement == null }
}

test "a run that is on track skips its review" {
  run    = pilot.review
  inputs = merge(local.review, { forced = false })

  answer "progress_review" "on_track" { probability = 0.9 }

  expect { calls = { "pilot.review" = 0 } }
}

test "a forced review is never skipped" {
  run    = pilot.review
  inputs = merge(local.review, { forced = true })

  answer "progress_review" "on_track" { probability = 1 }
  mock "pilot.review" { result = { guidance = "Open the cart." } }

  expect { result = { guidance = "Open the cart." } }
}

test "one of several matches is named by its number" {
  run    = decision.which_element
  inputs = { intent = "edit the lamp", matches = local.twins }

  answer "which_element" "element" { pick = "button Edit (Lamp)" }

  assert { that = result.element_index == 2 }
}

test "matches that look alike are listed for Tester" {
  run    = decision.which_element
  inputs = { intent = "edit the mug", matches = [local.twins[0], local.twins[0]] }

  expect { reasons = { which_element = "when_false" } }
  assert { that = result.element_index == null }
}

locals {
  renamed = {
    scenario = "Buy a mug"
    move     = "click Add"
    recorded = { role = "button", name = "Add", context = "Mug" }
    controls = [{ ref = "d1e1", role = "button", name = "Add", context = "Lamp" }, { ref = "d1e2", role = "button", name = "Put in cart", context = "Mug" }]
  }
}

test "a renamed control of the same card stands for the recorded one" {
  run    = decision.recorded_control
  inputs = local.renamed

  answer "recorded_control" "control" { index = 0 }

  expect { result = "d1e2" }
}

test "spelling alone settles no new name" {
  run    = decision.recorded_control
  inputs = local.renamed

  expect { result = "" }
}
