# A new decision in front of a built-in role. Every `engine qa` run in this project uses it, with no rebuild.
decision "skip_planning" {
  description = "Lets Tester start at once on a scenario that needs no plan."

  before = pilot.plan
  state  = { scenario = input.scenario.title }

  statement "simple" { question = "`scenario` can be done with a single click." }

  agrees = null # a plan is prose

  approve { result = "Do just what the scenario's title says." }
  fallback { proceed = true }
}
