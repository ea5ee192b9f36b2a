decision_model "preset" {
  preset    = "typesafe"
  model     = "jev-latest"
  max_bytes = 50000
  price     = 0
}

decision_model "own" {
  provider    = "plugin"
  plugin      = "classifier"
  max_options = 200
}

chat_model "default" {
  preset = "anthropic"
  model  = "any"
}

decision_model "nowhere" { # ERROR: needs "url"
  provider  = "openai_decisions"
  model     = "any"
  price     = -1 # ERROR: cannot be negative
  max_bytes = 64 # ERROR: must be from 512
}

decision_model "labels" {
  provider      = "logprobs"
  preset        = "" # ERROR: cannot be empty
  model         = "any"
  max_options   = 26 # ERROR: from 3 to 20
  max_questions = 8  # ERROR: max_questions
}

decision_model "unnamed" { # ERROR: needs "plugin"
  provider = "plugin"
  url      = "http://localhost:1" # ERROR: url
}
