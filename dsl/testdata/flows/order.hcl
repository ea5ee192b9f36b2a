flow "order" {
  locals {
    late = step.third.text # ERROR: no step "third"
    a    = local.b
    b    = local.a # ERROR: depends on itself
  }

  step "chat.ask" "first" { prompt = step.second.text } # ERROR: has not run yet
  step "chat.ask" "second" {
    when   = true
    prompt = "x"
  }
  result = step.second.text # ERROR: Add otherwise
}

decision "branches" {
  step "browser.read" "page" {}
  step "chat.ask" "effect" { prompt = "x" } # ERROR: may only read
  locals { title = step.page.title }
  state = step.quick.text # ERROR: belongs to a branch

  statement "s" { question = local.title }

  approve {
    step "chat.ask" "quick" { prompt = step.page.title }
    result = step.slow.text # ERROR: belongs to the fallback
  }
  fallback {
    step "chat.ask" "slow" { prompt = step.quick.text } # ERROR: belongs to approve
    require { that = step.page.title != "" }            # ERROR: the fallback cannot read it
    result = local.title                                # ERROR: Local "title" reads step "page"
  }
}

flow "ping" {
  step "flow.pong" "next" {}
}

flow "pong" {
  step "flow.ping" "next" {} # ERROR: flow.ping → flow.pong → flow.ping
}
