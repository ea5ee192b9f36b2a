decision "no_fallback" { # ERROR: Add fallback
  statement "s" { question = "?" }
  approve { result = 1 }
}

decision "no_question" { # ERROR: Missing question
  approve { result = 1 }
  fallback { result = 2 }
}

decision "answers" {
  input "page" { type = browser.page }
  threshold = 70         # ERROR: For 70%, write 0.7.
  switch    = "tools"    # ERROR: Did you mean "tool"?
  state     = answer.s   # ERROR: only in approve, approve_if and agrees
  locals { a = answer.s } # ERROR: only in approve, approve_if and agrees

  statement "s" {
    question = option.name # ERROR: only in the label
    match    = "x"         # ERROR: only together with "within"
  }
  choice "s" { # ERROR: Duplicate question
  }
  choice "c" {
    question = "?"
    options  = input.page.controls # ERROR: label = option.name
  }
  choice "d" { # ERROR: needs "options"
    question = "?"
  }

  approve {
    on_failure = "fallbak"      # ERROR: Did you mean "fallback"?
    result     = answer.c.vlaue # ERROR: Did you mean "value"?
  }
  fallback { result = answer.s.probability } # ERROR: only in approve, approve_if and agrees
  fallback { result = 1 }                    # ERROR: Duplicate branch
}

decision "ignored_threshold" {
  threshold = 0.9 # ERROR: Threshold has no effect
  statement "s" { question = "?" }
  approve_if = answer.s.probability > 0.5
  approve { proceed = true } # ERROR: Nothing to proceed to
  fallback {}                # ERROR: Missing result
}

decision "quoted" {
  before    = "pilot.review" # ERROR: without quotes
  threshold = "70%"          # ERROR: write 0.7
  when      = input.forced
  statement "s" { question = "?" }
  approve { result = 1 }
  fallback {
    proceed = true # ERROR: Two results
    result  = 1
  }
}
