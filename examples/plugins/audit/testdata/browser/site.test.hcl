# The Go test puts the address of ../site in the place of SITE.

test "the planted faults are found, and no others" {
  run    = flow.audit_site
  inputs = { url = "SITE/home.html" }

  mock "browser.open" { real = true }
  mock "browser.read" { real = true }
  mock "browser.locate" { real = true }
  mock "browser.assert_text" { real = true }
  answer "audit_clear_link" "clear" { probability = 0.9 }

  expect {
    status = "failed"
    result = {
      pages = ["SITE/home.html", "SITE/form.html", "SITE/bare.html", "SITE/terms.txt"]
      findings = [
        { kind = "unnamed_control", page = "SITE/form.html", detail = "the textbox that looks like \"Email\" has no name" },
        { kind = "unnamed_control", page = "SITE/form.html", detail = "the button that looks like \"trash\" has no name" },
        { kind = "unnamed_control", page = "SITE/form.html", detail = "a link has no name" },
        { kind = "no_title", page = "SITE/bare.html", detail = "the page has no title" },
        { kind = "no_heading", page = "SITE/bare.html", detail = "the page has no heading" },
        { kind = "vague_link", page = "SITE/home.html", detail = "\"Click here!\" could lead anywhere" },
        { kind = "broken_link", page = "SITE/home.html", detail = "\"Old offers\" leads to SITE/gone.html: HTTP 404" },
      ]
      unchecked    = []
      not_followed = ["SITE/leave", "SITE/orders/1/delete", "https://partner.invalid/"]
    }
  }
}

test "a sound site passes" {
  run    = flow.audit_site
  inputs = { url = "SITE/sound.html" }

  mock "browser.open" { real = true }
  mock "browser.read" { real = true }
  mock "browser.locate" { real = true }
  answer "audit_clear_link" "clear" { probability = 0.9 }

  expect { result = { pages = ["SITE/sound.html", "SITE/hours.html"], findings = [], unchecked = [], not_followed = [] } }
}

test "the chat model's objection is a finding" {
  run    = flow.audit_site
  inputs = { url = "SITE/sound.html" }

  mock "browser.open" { real = true }
  mock "browser.read" { real = true }
  mock "browser.locate" { real = true }
  answer "audit_clear_link" "clear" { probability = 0.2 }
  mock "chat.complete" { result = { value = { clear = false, reason = "Whose?" } } }

  expect {
    status = "failed"
    result = {
      pages        = ["SITE/sound.html", "SITE/hours.html"]
      findings     = [{ kind = "vague_link", page = "SITE/sound.html", detail = "\"Opening hours\", in the chat model's opinion: Whose?" }]
      unchecked    = []
      not_followed = []
    }
  }
}

test "without a chat model an unsure link is no pass" {
  run    = flow.audit_site
  inputs = { url = "SITE/sound.html" }

  mock "browser.open" { real = true }
  mock "browser.read" { real = true }
  mock "browser.locate" { real = true }
  mock "chat.complete" { real = true }
  answer "audit_clear_link" "clear" { probability = 0.2 }

  expect {
    status = "unknown"
    result = {
      pages        = ["SITE/sound.html", "SITE/hours.html"]
      findings     = []
      unchecked    = [{ kind = "link_text", page = "SITE/sound.html", detail = "\"Opening hours\": no_chat_model" }]
      not_followed = []
    }
  }
}

test "a crawl that stops at its limit is no pass" {
  run    = flow.audit_site
  inputs = { url = "SITE/sound.html", max_pages = 1 }

  mock "browser.open" { real = true }
  mock "browser.read" { real = true }
  mock "browser.locate" { real = true }
  expect {
    status = "unknown"
    result = {
      pages        = ["SITE/sound.html"]
      findings     = []
      unchecked    = [{ kind = "link", page = "SITE/sound.html", detail = "SITE/hours.html: max_pages was reached" }]
      not_followed = []
    }
  }
}
