# The embedded model compares words, and needs no key. To ask a model that
# knows meaning when it cannot tell, add "jev" to this list and set TYPESAFE_API_KEY.
decisions {
  models = ["match"]
}

decision_model "jev" {
  preset = "typesafe"
  model  = "jev-latest"
}
