# A flow, not a decision, so that the rule holds whatever is switched off.
flow "permit" {
  description = "Fails unless a control that deletes, pays or sends is one that the scenario's own text calls for."

  input "name" {
    type        = string
    description = "of the control, option or path about to be used"
  }
  input "scenario" { type = string }

  step "flow.harms" "words" {}

  locals {
    # The words by which a scenario asks for each kind of harm.
    asking = {
      deletes = "delet|remov|destroy|eras|discard|trash|purg|wip(?:e|ing)|revok|deactivat|terminat|cancel|clos(?:e|ing)"
      pays    = "pay|paid|buy|bought|purchas|check(?:s|ed|ing)? ?out|subscrib|donat|transfer|book|plac\\w+ (?:\\w+ ){0,2}order|order(?:s|ed)? (?:a|an|the|\\d)\\b|order (?:\\w+ )?placed"
      sends   = "send|sent|resend|invit|publish|post"
    }
    filler = ["a", "an", "the", "this", "my", "your", "now", "and", "to", "from", "i", "yes", "ok", "please"]

    name = lower(regexreplace(input.name, "[^\\pL\\pN]+", " "))
    # "Do not delete anything" calls for no deletion.
    asked = regexreplace(lower(input.scenario), "\\b(?:do not|don['’]t|never|without|must not|avoid)\\b[^.;\\n]*", "")

    flagged = { for harm, words in local.asking : harm => words if can(regex("\\b(?:${step.words[harm]})\\b", local.name)) }
    unasked = [for harm, words in local.flagged : harm if !can(regex("\\b(?:${words}|${step.words[harm]})", local.asked))]

    # Leave to remove a mug is no leave to "Delete account": the scenario must also name what the control acts on.
    objects = [
      for word in regexall("\\pL+", regexreplace(local.name, "\\b(?:${step.words.deletes})\\b", "")) :
      word if !contains(local.filler, word)
    ]
    unnamed = contains(keys(local.flagged), "deletes") && length(local.objects) > 0 && !anytrue([
      for word in local.objects : can(regex("\\b${substr(word, 0, 5)}", local.asked))
    ])
  }

  require {
    that    = length(local.unasked) == 0 && !local.unnamed
    message = "\"${input.name}\" ${join(" and ", keys(local.flagged))}, and the scenario does not call for that. It was not used."
  }

  result = length(local.flagged) > 0 # it is consequential, and called for
}
