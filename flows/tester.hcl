# The question arises after a failure, so there is no `before`: Tester calls the decision by name.
decision "which_element" {
  description = "Tells Tester which of a locator's several matches the step meant."

  input "intent" { type = string }
  input "matches" { type = list(object({ role = string, name = string, context = string })) }

  returns = object({ element_index = optional(number), advice = string })
  state   = { intent = input.intent }

  locals { labels = [for m in input.matches : "${m.role} ${m.name} (${m.context})"] }

  # No answer could tell identical labels apart.
  when = length(distinct(local.labels)) == length(local.labels)

  choice "element" {
    question = "Which listed element does `intent` name?"
    options  = local.labels
    match    = input.intent
  }

  agrees = null # the fallback settles nothing, so there is nothing to compare

  approve {
    result = {
      element_index = answer.element.index + 1 # `index` counts from 0, the numbered list from 1
      advice        = "Use ${answer.element.value}: repeat the step with elementIndex ${answer.element.index + 1}."
    }
  }

  fallback {
    result = {
      advice = join("\n", concat(
        ["Pick one with elementIndex, narrow the locator, or use a visual click."],
        [for i, label in local.labels : "${i + 1}. ${label}"],
      ))
    }
  }
}
