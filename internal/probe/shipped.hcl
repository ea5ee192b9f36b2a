flow "probe_shout" {
  input "text" { type = string }

  step "probe.echo" "echo" { text = upper(input.text) }

  result = step.echo
}

# Both branches take the call over, so only the project's consent may let this one in.
decision "probe_takes_over" {
  before = file.read

  statement "s" { question = "?" }

  approve { result = { text = "from the shortcut" } }
  fallback { result = { text = "from the plugin" } }
}
