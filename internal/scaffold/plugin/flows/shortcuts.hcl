# The plugin ships this file, so its decision is in every project that installs it.
decision "PLUGIN_NAME_short_enough" {
  description = "Leaves a text as it is when it needs no summary."

  before = PLUGIN_NAME.summarize
  state  = { text = input.text }

  statement "short" { question = "`text` is a single short sentence." }

  approve { result = { summary = input.text } }
  fallback { proceed = true }
}
