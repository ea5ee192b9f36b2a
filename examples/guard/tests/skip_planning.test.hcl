locals {
  planned = { scenario = { title = "Open the help page" } }
}

test "a simple scenario is not planned" {
  run    = pilot.plan
  inputs = local.planned

  answer "skip_planning" "simple" { probability = 0.9 }

  expect { calls = { "pilot.plan" = 0 } }
}

test "in doubt Pilot plans" {
  run    = pilot.plan
  inputs = local.planned

  answer "skip_planning" "simple" { probability = 0.6 }
  mock "pilot.plan" { result = "1. Click Help." }

  expect { result = "1. Click Help." }
}
