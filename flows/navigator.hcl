# A reused claim is not recorded as verified, and is never evidence for an expected outcome.
decision "claim_already_verified" {
  description = "Reuses a claim that was verified on the same page and means the same."

  before = navigator.verify
  when   = length(input.verified) > 0

  locals {
    # These must agree, in order, whatever the model says.
    fixed = join("|", [
      "\\d+(?:[.,]\\d+)*", "\\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|all|every|only|some)\\b", # numbers
      "\"[^\"]*\"", "“[^”]*”", "\\B'[^']*'\\B",                                                                   # quoted texts
      "\\b(?:no|not|never|none|nothing|neither|nor|cannot|without)\\b", "n['’]t\\b",                              # negations
      "\\b(?:(?:un|in|dis|de|non)\\pL{4,}|hidden|absent|missing|gone|empty|full|open|closed|expanded|collapsed|off|out)\\b",
      "\\b(?:more|less|fewer|higher|lower|above|below|before|after|first|last|left|right|added|removed|true|false)\\b",
      "\\b(?:success|succeed|fail|error|accept|reject|private|public|ascending|newest|oldest)", # words with an opposite
    ])
    filler = ["the", "a", "an", "is", "are", "there", "of", "in", "on", "to", "has", "have"]

    same_terms = [
      for v in input.verified : v.claim
      if v.page_digest == input.page_digest && input.page_digest != "" &&
      jsonencode(regexall(local.fixed, lower(v.claim))) == jsonencode(regexall(local.fixed, lower(input.claim)))
    ]

    # Subjects are swapped when three shared words come in reverse order: "A follows B", "B follows A".
    words    = { for i, word in distinct(regexall("[\\pL\\pN]+", lower(input.claim))) : word => i if !contains(local.filler, word) }
    position = [for claim in local.same_terms : [for word in distinct(regexall("[\\pL\\pN]+", lower(claim))) : local.words[word] if contains(keys(local.words), word)]]
    candidates = [
      for n, claim in local.same_terms : claim
      if !anytrue([for i, p in local.position[n] : max(p, slice(local.position[n], 0, i)...) > p && min(slice(local.position[n], i, length(local.position[n]))...) < p])
    ]
  }

  state = { claim = input.claim }

  # No `match`: "Save is enabled" and "Save is disabled" are spelt almost alike.
  choice "same" {
    question    = "Which verified claim means the same as `claim`?"
    options     = local.candidates
    min_options = 1 # the guards usually leave one
  }

  agrees = fallback.verified

  approve { result = { verified = true, assertions = [], rests_on = answer.same.value } }
  fallback { proceed = true }
}

# Navigator calls it by name, and fails `verify` on either branch: nothing ran in the browser.
decision "claim_without_assertion" {
  description = "Gives an opinion on a claim that no assertion can express."

  input "claim" { type = string }
  input "snapshot" { type = string }

  returns = object({ judgement = optional(string), advice = string })
  state   = { claim = input.claim, page = input.snapshot }

  statement "shown" { question = "`page` shows that `claim` is true." }

  agrees = null # the fallback settles nothing, so there is nothing to compare

  approve {
    result = {
      judgement = "The page appears to confirm the claim."
      advice    = "No assertion ran. Restate the claim so that it can be asserted."
    }
  }

  fallback {
    result = { advice = "No assertion could express the claim. Restate it, or check it with `see`." }
  }
}
