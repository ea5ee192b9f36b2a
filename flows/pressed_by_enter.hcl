flow "pressed_by_enter" {
  description = "What Enter would set off now: the focused control, and its form's default button."

  returns = list(browser.control)

  step "browser.locate" "focused" { css = ":focus" }
  step "browser.locate" "buttons" { css = "form:has(input:focus, select:focus) :is([type=submit], [type=image], button:not([type]))" }

  result = concat(step.focused.controls, [for i, button in step.buttons.controls : button if i == 0])
}
