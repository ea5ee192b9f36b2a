# Replace this flow to add your application's words, or another language's.
flow "harms" {
  description = "The words that flag a control as consequential, as regular expressions over lower-case words."

  returns = object({ deletes = string, pays = string, sends = string, changes_account = string })

  result = {
    deletes         = "delete|remove|destroy|erase|discard|trash|purge|wipe|revoke|deactivate|terminate|(?:close|cancel) (?:my |your |the )?(?:account|subscription|order)"
    pays            = "pay|buy|purchase|check ?out|subscribe|donate|transfer|(?:place|submit|confirm|complete) (?:my |your |the )?(?:order|payment|booking)|(?:order|book) now"
    sends           = "send|resend|invite|publish|post"
    changes_account = "(?:log|sign)[ -]?(?:out|off)|unsubscribe|(?:change|reset|update) (?:my |your |the )?(?:password|email)"
  }
}
