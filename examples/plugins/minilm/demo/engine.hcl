plugin "minilm" {
  pass_env = ["HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"] # these move Hugging Face's cache
}

decision_model "local" {
  provider = "plugin"
  plugin   = "minilm"
}

decisions {
  models = ["match", "local"]
}
