decision "stock" { # ERROR: needs the input "text" of type string
  input "text" { type = number }
  statement "s" { question = "?" }
  approve { result = true }
  fallback { result = [] } # ERROR: must be of type bool
}

flow "stock" { # ERROR: its new input "more" needs a default
  input "text" { type = string }
  input "more" { type = string }
  result = 2
}
