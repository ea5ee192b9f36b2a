flow "names" {
  input "ticket" { type = string }
  input "page" { type = browser.page }
  input "a" { type = strng }        # ERROR: Did you mean "string"?
  input "b" { type = browser.pgae } # ERROR: Did you mean "browser.page"?
  input "c" { type = "string" }     # ERROR: without quotes
  input "when" { type = bool }      # ERROR: Reserved name
  input "ticket" { type = string }  # ERROR: already declared at 0.hcl:2

  shortcuts = { stok = false } # ERROR: Did you mean "decision.stock"?
  reslt     = 1                # ERROR: Did you mean "result"?

  step "chat.aks" "a" { prompt = "x" } # ERROR: Did you mean "chat.ask"?
  step "stock" "b" { text = "x" }      # ERROR: Did you mean "decision.stock"?
  step "chat.ask" "c" {
    prompt = input.tikcet # ERROR: Did you mean "ticket"?
    wrods  = 3            # ERROR: Did you mean "words"?
  }
  step "chat.ask" "d" {}               # ERROR: needs the argument "prompt"
  step "chat.ask" "d" { prompt = "x" } # ERROR: Duplicate step
  step "chat.ask" { prompt = "x" }     # ERROR: step "ACTION" "NAME"
  stpe "chat.ask" "e" {}               # ERROR: Did you mean "step"?

  locals {
    arm       = true ? "x" : input.tiket                   # ERROR: Did you mean "ticket"?
    shorted   = false && input.page.titel == ""            # ERROR: Did you mean "title"?
    body      = [for c in input.page.controls : c.nmae]    # ERROR: Did you mean "name"?
    condition = [for c in input.page.controls : c if c.op] # ERROR: Did you mean "ops"?
    splat     = input.page.controls[*].rfe                 # ERROR: has no "rfe"
    tried     = try(step.c.txt, "")                        # ERROR: Did you mean "text"?
    function  = lenght(input.ticket)                       # ERROR: Did you mean "length"?
    root      = inptu.ticket                               # ERROR: Did you mean "input"?
    other     = local.rot                                  # ERROR: Did you mean "root"?
    hidden    = secret.password                            # ERROR: no secret "password"
    whole     = step                                       # ERROR: step.NAME
    directive = "%{for c in input.page.controls}${c.nam}%{endfor}" # ERROR: Did you mean "name"?
    twice     = { a = 1, a = 2 }                           # ERROR: Duplicate key
    looped    = each.value                                 # ERROR: has for_each
  }
}

flow "names" {} # ERROR: already declared at 0.hcl:1
flow "a b" {}   # ERROR: Invalid name

decisions {} # ERROR: to engine.hcl
