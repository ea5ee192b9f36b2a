decisions {
  models = ["jve"] # ERROR: Use one of: jev, match.
  direct = "maybe" # ERROR: a bool is required
}

decision_model "jev" { # ERROR: needs "model"
  provider = "system_one"      # ERROR: Did you mean "systemone"?
  url      = "api.typesafe.ai" # ERROR: starting with http
}

chat_model "defualt" { # ERROR: Did you mean "default"?
  url   = "http://localhost:11434/v1"
  model = qwen3 # ERROR: text needs double quotes
}

secret "password" {
  env     = "APP_PASSWORD"
  origins = ["https://example.com/login"] # ERROR: with no path
}

browser {
  site "https://example.com" {
    username = "tester"
    password = secret.pasword # ERROR: attribute named "pasword"
  }
}

decisions {} # ERROR: Duplicate block
flow "x" {}  # ERROR: in the flows folder

override "flows" "stock" {}                       # ERROR: Did you mean "flow"?
override "decision" "stok" { enabled = false }    # ERROR: Did you mean "decision.stock"?
override "decision" "stock" { threshold = 1 }     # ERROR: strictly between 0 and 1
override "decision" "joint" { threshold = 0.9 }   # ERROR: Threshold has no effect
