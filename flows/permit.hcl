# A flow, not a decision, so that the rule holds whatever is switched off.
flow "permit" {
  description = "Fails unless a control that deletes, pays or sends is one that the scenario's own text calls for."

  input "control" {
    type        = object({ role = optional(string, ""), name = optional(string, ""), href = optional(string, ""), context = optional(string, "") })
    description = "the control, option or address about to be used"
  }
  input "scenario" { type = string }
  input "page_text" {
    type    = string
    default = ""
  }

  step "flow.harms" "words" {}
  step "flow.harm_words" "said" {
    controls  = [input.control]
    page_text = input.page_text
  }

  locals {
    # The whole words by which a scenario asks for each kind of harm.
    asking = {
      deletes = "(?:delet|remov|eras|purg|wip|revok|deactivat|terminat)(?:e|es|ed|ing|ion|al)|(?:destroy|discard|trash)(?:s|es|ed|ing)?|(?:cancel\\w*|clos(?:e|es|ing)) (?:(?:my|your|the|their|an?) )?(?:account|subscription|order|booking|reservation|membership)"
      pays    = "pay(?:s|ing)?|paid|buy(?:s|ing)?|bought|(?:purchas|subscrib|donat)(?:e|es|ed|ing)|check(?:s|ed|ing)? ?out|transfer(?:s|red|ring)?|(?:book|order)(?:s|ed|ing)? (?:a|an|the|\\d+)|(?:plac|mak|submit|confirm|complet)\\w* (?:\\w+ ){0,2}(?:order|payment|booking|purchase)|order (?:\\w+ )?placed"
      sends   = "(?:re)?send(?:s|ing)?|sent|invit(?:e|es|ed|ing)|(?:publish|post)(?:s|es|ed|ing)?"
    }
    filler = ["a", "an", "the", "this", "my", "your", "now", "and", "to", "from", "i", "yes", "ok", "please", "of", "in", "on", "is"]
    whole  = "\\b(?:all|every\\w*|each)\\b"

    # "Do not delete anything" calls for no deletion.
    asked = regexreplace(lower(input.scenario), "\\b(?:do not|don['’]t|never|without|must not|avoid)\\b[^.;\\n]*", "")
    # Nor does "Open the post" call for sending: a noun calls only for the control with that very word.
    verbs = regexreplace(local.asked, "\\b(?:a|an|the|blog|first|last) (?:post|invite|transfer|purchase|trash)s?\\b", "")

    found   = { for harm, _ in local.asking : harm => regexall("\\b(?:${step.words[harm]})\\b", step.said[0]) }
    flagged = [for harm, found in local.found : harm if length(found) > 0]
    # The sentences that call for each harm.
    calls = {
      for harm in local.flagged : harm => concat(
        regexall("[^.;\\n]*\\b(?:${local.asking[harm]}|${step.words[harm]})\\b[^.;\\n]*", local.verbs),
        regexall("[^.;\\n]*\\b(?:${join("|", flatten(local.found[harm]))})\\b[^.;\\n]*", local.asked),
      )
    }
    unasked = anytrue([for calls in local.calls : length(calls) == 0])
    calling = join(" ", flatten(values(local.calls)))

    # Leave to remove a mug on the account page is no leave to "Delete account", or to "Delete all mugs".
    name    = lower(input.control.name)
    deletes = can(regex("\\b(?:${step.words.deletes})\\b", local.name))
    places  = "\\b(?:from|on|in|at|under) (?:the|my|your|their) \\w+|\\w+ (?:page|tab|menu|screen|settings)\\b"
    objects = [
      for word in regexall("\\pL+", regexreplace(local.name, "\\b(?:${step.words.deletes}|from .*)\\b", "")) :
      word if !contains(local.filler, word)
    ]
    unnamed = local.deletes && (
      length(local.objects) > 0 && !anytrue([for word in local.objects : can(regex("\\b${substr(regexreplace(word, "(...)s$", "$1"), 0, 5)}", regexreplace(local.asked, local.places, "")))]) ||
      can(regex(local.whole, local.name)) && !can(regex(local.whole, local.calling))
    )
  }

  step "browser.locate" "twins" {
    when      = length(local.flagged) > 0 && input.control.context != "" && input.control.name != "" && !can(regex(local.whole, local.calling))
    otherwise = { count = 0, controls = [] }
    role      = input.control.role
    name      = input.control.name
  }

  locals {
    # Of like controls in several rows, this one is not meant if another's row has all that the scenario says of its row, and more.
    wanted   = setsubtract(regexall("[\\pL\\pN]+", local.calling), concat(local.filler, regexall("\\pL+", local.name)))
    mentions = [for row in concat([input.control.context], step.twins.controls[*].context) : setintersection(local.wanted, regexall("[\\pL\\pN]+", lower(row)))]
    other    = anytrue([for row in local.mentions : length(row) > length(local.mentions[0]) && length(setsubtract(local.mentions[0], row)) == 0])
  }

  require {
    that    = !local.unasked && !local.unnamed && !local.other
    message = "\"${input.control.name == "" ? input.control.href : input.control.name}\"${local.other ? " in \"${input.control.context}\"" : ""} ${join(" and ", local.flagged)}, and the scenario does not call for that. It was not used."
  }

  result = length(local.flagged) > 0 # it is consequential, and called for
}
