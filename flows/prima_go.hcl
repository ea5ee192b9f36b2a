flow "prima_go" {
  description = "Goes to a URL, a path or a described page."
  mcp         = true

  input "target" {
    type        = string
    description = "a URL, a path, or words such as \"the users page\""
  }
  input "url" {
    type        = string
    default     = null
    description = "where to start; by default the current page"
  }

  # What only looks like an address is opened too, for the browser to say what is wrong with it.
  locals { is_address = can(regex("^(?:/|\\w+:[/\\d]|[\\w-]+(?:\\.[\\w-]+)+[:/]|www\\.)\\S*$", input.target)) }

  step "browser.open" "start" {
    when = input.url != null
    url  = input.url
  }

  step "browser.open" "address" {
    when      = local.is_address
    otherwise = null
    url       = input.target
  }

  require {
    that    = try(step.address.status, 0) < 400
    message = "${try(step.address.url, "")} answered with HTTP ${try(step.address.status, 0)}. Its page is open."
  }

  step "flow.go_by_description" "described" {
    when      = !local.is_address
    otherwise = null
    target    = input.target
  }

  result = local.is_address ? { url = step.address.url, title = step.address.title } : step.described
}

flow "go_by_description" {
  description = "Goes from the current page to a described one."

  input "target" { type = string }

  step "browser.read" "page" { scope = "page" }

  step "flow.safe_links" "links" { controls = step.page.controls }

  step "decision.go_to_page" "go" {
    target = input.target
    page   = merge(step.page, { controls = step.links })
  }

  result = step.go
}

decision "go_to_page" {
  description = "Follows the link that leads to a described page, instead of asking Navigator."

  input "target" { type = string }
  input "page" { type = browser.page }

  returns = object({ url = string, title = string })
  state   = { target = input.target, title = input.page.title }

  choice "control" {
    question = "Which control leads to `target`?"
    options  = [for c in input.page.controls : c if c.href != null]
    label    = option.context == "" ? option.name : "${option.name} (${option.context})"
    match    = input.target
  }

  agrees = answer.control.value.href == fallback.url

  approve {
    on_failure = "fallback"

    step "browser.click" "click" { ref = answer.control.value.ref }
    require {
      that    = step.click.changed
      message = "The page did not change."
    }

    step "decision.arrived" "arrived" {
      target = input.target
      page   = step.click.page
    }
    require {
      that    = step.arrived
      message = "Arrival was not confirmed."
    }

    result = { url = step.click.page.url, title = step.click.page.title }
  }

  # The click may have happened, so input.page may be stale: Navigator reads the page itself.
  fallback {
    step "navigator.reach" "reach" { target = input.target }
    result = { url = step.reach.page.url, title = step.reach.page.title }
  }
}

decision "arrived" {
  description = "Confirms that a page is the described one. False means not confirmed, never wrong page."

  input "target" { type = string }
  input "page" { type = browser.page }

  state = { target = input.target, title = input.page.title, heading = input.page.heading, page = input.page.text }

  statement "there" {
    question = "`page` is the page that `target` describes."
    match    = input.target
    within   = "${input.page.title} | ${input.page.heading}" # not the text: a menu names the target on every page
  }

  agrees = null # the fallback settles nothing, so there is nothing to compare

  approve { result = true }
  fallback { result = false }
}
