flow "calls_verdict" {
  step "tester.run" "run" {}
  result = step.run
}

decision "before_verdict" {
  before = pilot.verdict # ERROR: Decision before a sealed action
  statement "s" { question = "?" }
  approve { result = "passed" }
  fallback { proceed = true }
}

decision "before_its_caller" {
  before = flow.calls_verdict # ERROR: Decision before a sealed action
  statement "s" { question = "?" }
  approve { result = "passed" }
  fallback { proceed = true }
}

decision "before_assertion" {
  before = browser.assert # ERROR: Decision before a check
  statement "s" { question = "?" }
  approve { result = "held" }
  fallback { proceed = true }
}

decision "in_branch" {
  statement "s" { question = "?" }
  approve { result = "passed" }
  fallback {
    step "flow.calls_verdict" "slow" {} # ERROR: Sealed action in a decision
    result = step.slow
  }
}
