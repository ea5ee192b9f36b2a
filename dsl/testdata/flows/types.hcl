flow "types" {
  input "text" { type = string }
  input "list" { type = list(string) }
  input "n" {
    type    = number
    default = "many" # ERROR: a number is required
  }

  step "chat.ask" "a" { prompt = input.list } # ERROR: must be of type string
  step "chat.ask" "b" {
    prompt   = "x"
    words    = input.text # ERROR: tonumber()
    when     = input.text # ERROR: must be a bool
    timeout  = 5          # ERROR: with a unit
    parallel = 2          # ERROR: only together with "for_each"
  }
  step "chat.ask" "c" {
    for_each  = input.text # ERROR: Collection required
    prompt    = "x"
    retry { attempts = 0 } # ERROR: from 1 to 100
  }
  step "chat.ask" "d" {
    when      = true
    otherwise = "none" # ERROR: object required
    prompt    = "x"
  }
  require { that = 1 } # ERROR: must be of type bool

  locals {
    compared = input.text == 3                  # ERROR: never equals
    ordered  = input.text > 3                   # ERROR: a number is needed
    empty    = input.list == []                 # ERROR: Compare length()
    template = "all: ${input.list}"             # ERROR: join()
    arms     = input.n > 1 ? input.list : "one" # ERROR: Inconsistent conditional result types
    argument = upper(input.list)                # ERROR: string required
    looped   = [for x in input.n : x]           # ERROR: Collection required
    filtered = [for x in input.list : x if x]   # ERROR: a bool is needed
    zero     = 1 / 0                            # ERROR: division by zero
  }
}

decision "differ" {
  statement "s" { question = "?" }
  approve { result = 1 }
  fallback { result = "one" } # ERROR: approve gives number, and fallback gives string
}

decision "null_fits" {
  statement "s" { question = "?" }
  approve { result = { a = "x", b = ["y"] } }
  fallback { result = { a = null, b = [] } }
}

flow "reads_inferred" {
  step "decision.null_fits" "d" {}
  result = step.d.b[0].x # ERROR: Unsupported attribute
}

decision "declared" {
  returns = object({ advice = optional(string) })
  statement "s" { question = "?" }
  approve { result = { advise = "x" } } # ERROR: Did you mean "advice"?
  fallback { result = "x" }             # ERROR: object required
}

decision "before_types" {
  before = pilot.review
  when   = input.forcd # ERROR: Did you mean "forced"?
  statement "s" { question = "?" }
  approve { result = { guidance = ["x"] } } # ERROR: string required
  fallback { proceed = true }
}
