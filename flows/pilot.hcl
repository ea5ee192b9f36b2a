decision "progress_review" {
  description = "Skips a routine review while the run is on track."

  before = pilot.review
  when   = !input.forced # a review forced by failures is never skipped
  state  = { scenario = input.scenario, steps = input.recent_steps }

  statement "on_track" {
    question = "`steps` show that the run is moving toward the goal of `scenario` and can continue unsupervised for now."
  }

  agrees = fallback.guidance == null || fallback.guidance == ""

  approve { result = { guidance = null } }
  fallback { proceed = true }
}
