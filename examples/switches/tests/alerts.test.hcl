test "staging mutes known noise" {
  run    = flow.staging
  inputs = { alert = "Certificate renewed" }

  expect { result = "mute" }
}

test "production pages for it, also through a nested flow" {
  run    = flow.production
  inputs = { alert = "Certificate renewed" }

  expect {
    result  = "page"
    reasons = { known_noise = "disabled" }
  }
}
