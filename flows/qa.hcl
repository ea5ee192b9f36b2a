flow "qa" {
  description = "Runs one scenario of a test plan, and gives Pilot's verdict."

  input "scenario" {
    type = object({ title = string, notes = optional(string, ""), steps = optional(list(string), []), expected = list(string) })
  }
  input "url" { type = string }
  input "marker" {
    type        = string
    default     = ""
    description = "goes into the names of the data that the scenario makes"
  }
  input "budget" {
    type    = object({ steps = optional(number), seconds = optional(number), tokens = optional(number), review_every = optional(number) })
    default = {}
  }

  step "qa.visit" "start" {
    url     = input.url
    sign_in = true
  }

  step "pilot.plan" "plan" {
    when      = length(input.scenario.steps) == 0 # written steps are the plan
    otherwise = ""
    scenario  = input.scenario
  }

  step "tester.run" "run" {
    scenario = input.scenario
    plan     = step.plan
    marker   = input.marker
    budget   = input.budget
  }

  result = step.run
}
