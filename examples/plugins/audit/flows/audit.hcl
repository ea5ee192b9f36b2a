flow "audit_site" {
  description = "Audits a site's links and basic accessibility. It succeeds only if it found no fault and left nothing unchecked."

  input "url" { type = string }
  input "max_pages" {
    type    = number
    default = 25
  }

  # Only a flow can allow an origin, so the plugin starts from the open page.
  step "browser.open" "start" { url = input.url }
  step "audit.crawl" "report" { max_pages = input.max_pages }

  step "run.fail" "faults" {
    when    = length(step.report.findings) > 0
    message = "Faults found: ${length(step.report.findings)}."
    result  = step.report
  }
  step "run.hand_back" "gaps" {
    when    = length(step.report.unchecked) > 0
    reason  = "unchecked"
    message = "No fault found, but checks left undone: ${length(step.report.unchecked)}."
    result  = step.report
  }

  result = step.report
}

decision "audit_clear_link" {
  description = "Accepts a link whose text names its destination, instead of asking the chat model."

  before = audit.judge_link
  state  = { text = input.text, destination = input.destination }

  statement "clear" {
    question = "A link with the text `text` tells its reader that it leads to the page `destination`."
    match    = input.text
    within   = input.destination
  }

  approve { result = { clear = true, reason = "The text names the destination." } }
  fallback { proceed = true }
}
