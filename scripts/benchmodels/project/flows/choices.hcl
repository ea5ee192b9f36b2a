# The timeouts are long, so that a slow machine does not lower a model's figures.

decision "element" {
  input "text" { type = string }
  input "options" { type = list(string) }

  state   = { instruction = input.text }
  timeout = "5m"

  choice "option" {
    question    = "Which interface element should be used to carry out `instruction`?"
    options     = input.options
    min_options = 1
    match       = input.text
  }

  approve { result = answer.option.value }
  fallback { result = null }
}

decision "intent" {
  input "text" { type = string }
  input "options" { type = list(string) }

  state   = { request = input.text }
  timeout = "5m"

  choice "option" {
    question = "Which intent does `request` express?"
    options  = input.options
    match    = input.text
  }

  approve { result = answer.option.value }
  fallback { result = null }
}
