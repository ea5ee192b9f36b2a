flow "browse" {
  description = "Works toward a goal in the browser. When it hands back, call it again with the arguments that it gives."
  mcp         = true

  input "goal" { type = string }
  input "url" {
    type        = string
    default     = null
    description = "where to start; by default the current page"
  }
  input "values" {
    type        = map(string)
    default     = {}
    description = "texts for fields, by the field's name or ref"
  }
  input "resume" {
    type        = bool
    default     = false
    description = "go on from a hand-back"
  }
  input "click" {
    type        = string
    default     = ""
    description = "with resume: the ref to click next"
  }
  input "confirm" {
    type        = string
    default     = ""
    description = "with resume: the ref that the user has agreed to"
  }

  step "browser.open" "start" {
    when = input.url != null && !input.resume
    url  = input.url
  }

  step "prima.browse" "browse" {
    goal    = input.goal
    values  = input.values
    resume  = input.resume
    click   = input.click
    confirm = input.confirm
  }

  result = step.browse
}

# Both models only propose a move. Prima carries it out once it has passed flow.consent.
decision "next_move" {
  description = "Picks a browse step's operation and target in one request, instead of asking the chat model."

  input "goal" { type = string }
  input "page" { type = browser.page }
  input "history" { type = list(string) }
  input "doubtful" {
    type        = bool
    default     = false
    description = "the last answer led nowhere"
  }

  returns = object({ operation = string, ref = optional(string), text = optional(string), none_risky = optional(bool) })
  when    = !input.doubtful

  locals {
    verbs    = { click = "Click an element", type = "Type into a field", choose = "Choose in a list", enter = "Press Enter in a field" }
    controls = [for c in input.page.controls : merge(c, { label = join("", ["${c.role} ${c.name}", c.value == "" ? "" : " = ${substr(c.value, 0, 40)}", c.context == "" ? "" : " (${substr(c.context, 0, 60)})"]) })]
    fields   = [for c in local.controls : c if contains(c.ops, "type")]
    buttons  = [for c in local.controls : c if contains(c.ops, "click") && !contains(c.ops, "type") && length(c.options) == 0]

    targets = {
      click = [for c in local.buttons : { ref = c.ref, name = c.name, text = "", label = join(" ", concat([c.label], [for s in c.states : "[${s}]" if s != "focused"])) }]
      type  = [for c in local.fields : { ref = c.ref, name = c.name, text = "", label = c.label }]
      enter = [for c in local.fields : { ref = c.ref, name = c.name, text = "", label = c.label } if c.value != "" && contains(c.states, "focused")]
      choose = flatten([
        for c in local.controls : [for o in c.options : { ref = c.ref, name = c.name, text = o, label = "${c.name}: ${o}" } if o != c.value]
        if contains(c.ops, "choose")
      ])
    }

    # What could act on the world, each name once.
    acting = distinct(concat([for c in local.buttons : "${c.role} ${c.name}" if c.href == null], [for c in local.controls : "list ${c.name}: ${join(", ", c.options)}" if length(c.options) > 0]))
  }

  state = { goal = input.goal, url = input.page.url, title = input.page.title, text = substr(input.page.text, 0, 2000), history = input.history }

  choice "operation" {
    question = "Which operation comes next for `goal`, after `history`?"
    label    = option.label
    options = concat(
      # An operation names its first controls: small models read an abstract one poorly.
      [
        for op, targets in local.targets :
        { name = op, label = "${local.verbs[op]}: ${join(", ", [for i, name in distinct(targets[*].name) : substr(name, 0, 40) if i < 12])}" }
        if length(targets) > 0
      ],
      [for _ in range(input.page.offscreen > 0 ? 1 : 0) : { name = "scroll", label = "Scroll to see more" }],
      [
        { name = "done", label = "The page shows that the goal is met" },
        { name = "blocked", label = "Nothing here leads toward the goal" },
      ],
    )
  }

  # The gate splits a long list into groups; the flow never sees them.
  choice "target" {
    for_each    = local.targets
    question    = "${local.verbs[each.key]}: which one, for `goal`?"
    options     = each.value
    label       = option.label
    min_options = 1 # a page may have one field
  }

  # Only an approved "none" counts. An answer that names a control, is spread over several or is missing clears nothing.
  choice "risky" {
    question    = "Which element, if used, would buy something, send a message, delete data or change an account?"
    options     = concat(local.acting, ["None of them would"])
    min_options = 2
  }

  # An undecided or unasked question has probability 0, and rejects nothing by itself.
  approve_if = answer.operation.value == null ? false : (
    contains(["done", "blocked"], answer.operation.value.name) ? true :
    answer.operation.value.name == "scroll" ? answer.operation.probability >= 0.4 :
    min(answer.operation.probability, answer.target[answer.operation.value.name].probability) >= 0.4 &&
    answer.operation.probability * answer.target[answer.operation.value.name].probability >= 0.36
  )

  agrees = answer.operation.value.name != fallback.operation ? false : (
    contains(["scroll", "done", "blocked"], fallback.operation) ? true : answer.target[fallback.operation].value.ref == fallback.ref
  )

  approve {
    result = {
      operation  = answer.operation.value.name
      ref        = try(answer.target[answer.operation.value.name].value.ref, null)
      text       = try(answer.target[answer.operation.value.name].value.text, null)
      none_risky = answer.risky.approved && answer.risky.index == length(local.acting)
    }
  }

  fallback {
    step "prima.propose" "chat" {
      goal    = input.goal
      page    = input.page
      history = input.history
    }
    result = step.chat
  }
}

# Prima has already placed the values whose name is exactly that of one field.
decision "place_values" {
  description = "Finds the fields for several given values in one request. It gives those that it settled, which may be none."

  input "names" { type = list(string) }
  input "fields" { type = list(browser.control) }
  input "goal" { type = string }

  returns = map(string) # a value's name to a ref
  state   = { goal = input.goal }

  choice "field" {
    for_each    = { for name in input.names : name => name }
    question    = "Which field asks for ${jsonencode(each.key)}?"
    options     = input.fields
    label       = option.context == "" ? option.name : "${option.name} (${option.context})"
    min_options = 1
    match       = each.key
  }

  approve_if = anytrue([for a in answer.field : a.approved])

  agrees = null # the fallback settles nothing, so there is nothing to compare

  approve { result = { for name, a in answer.field : name => a.value.ref if a.approved } }
  fallback { result = {} }
}
