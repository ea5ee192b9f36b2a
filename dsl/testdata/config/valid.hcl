decisions {
  models = ["match", "jev"]
  direct = true
}

decision_model "jev" {
  provider    = "systemone"
  url         = "https://api.typesafe.ai/v1/systemone"
  model       = "jev-latest"
  api_key_env = "TYPESAFE_API_KEY"
  max_options = 255
}

chat_model "default" {
  url   = "http://localhost:11434/v1"
  model = "qwen3"
}

browser {
  allowed_origins = ["https://*.example.com"]
  site "https://staging.example.com" {
    headers = { Authorization = "Bearer ${secret.token}" }
  }
}

secret "token" {
  env     = "APP_TOKEN"
  origins = ["https://staging.example.com"]
}

override "flow" "stock" { shortcuts = { stock = false } }
override "decision" "stock" { threshold = 0.9 }
