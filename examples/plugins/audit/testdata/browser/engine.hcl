plugin "audit" {}
