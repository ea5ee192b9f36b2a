# The program fills in the variables, and installs the plugin.
plugin "minilm" {
  path     = "$MINILM"
  pass_env = ["HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"]
}

decision_model "minilm" {
  provider = "plugin"
  plugin   = "minilm"
}

decision_model "logprobs" {
  provider = "logprobs"
  url      = "$OLLAMA_URL"
  model    = "$OLLAMA_MODEL"
}
