flow "pressed_by_enter" {
  description = "The names of what Enter would set off now: the focused control, and its form's default button."

  returns = list(string)

  step "browser.locate" "focused" { css = ":focus" }
  step "browser.locate" "buttons" { css = "form:has(input:focus, select:focus) :is([type=submit], [type=image], button:not([type]))" }

  result = concat(step.focused.controls[*].name, [for i, button in step.buttons.controls : button.name if i == 0])
}
