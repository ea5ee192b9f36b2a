flow "order" {
  input "text" { type = string }
  step "decision.fruit" "fruit" { text = input.text }
  result = step.fruit
}

flow "order_and_move" {
  input "text" { type = string }
  step "flow.order" "order" { text = input.text }
  step "navigator.write_assertions" "role" {
    claim   = step.order
    context = ""
    page    = { url = "", title = "", text = "", omitted = 0 }
  }
}

decision "fruit" {
  input "text" { type = string }

  choice "fruit" {
    question = "Which fruit is ordered?"
    options  = ["apple", "pear", "plum"]
    match    = input.text
  }

  approve { result = answer.fruit.value }
  fallback { result = "ask the customer" }
}
