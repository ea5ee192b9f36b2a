flow "harm_words" {
  description = "For each control, the lower-case words that tell what it does: those of its name, its address and what it says yes to."

  input "controls" { type = list(object({ name = optional(string, ""), href = optional(string, ""), context = optional(string, "") })) }
  input "page_text" {
    type    = string
    default = ""
  }

  returns = list(string)

  locals {
    # "Yes" means what its dialog or row says, or what the page asks. "Continue shopping" speaks for itself.
    assent    = "^[^\\pL\\pN]*(?:(?:yes|ok|okay|sure|i understand)\\b.*|confirm|continue|proceed|accept|(?:i )?agree|do it)?[^\\pL\\pN]*$"
    questions = join(" ", regexall("[^\\n.?!]+\\?", input.page_text))

    # Some sites act on a plain link. But /post/3 and /trash/3 name places.
    nouns = "/(?:post|trash|checkout|purchase|transfer)/([^/?#])"

    texts = [
      for c in input.controls : join(" ", [
        replace(c.name, "🗑", " delete "),
        regexreplace(regexreplace(regexreplace(c.href, "^\\w+://[^/]*", ""), local.nouns, "/$1"), "%[[:xdigit:]]{2}", " "),
        c.context != "" && can(regex(local.assent, lower(c.name))) ? "${c.context} ${local.questions}" : "",
      ])
    ]
  }

  result = [for text in local.texts : lower(regexreplace(regexreplace(text, "(\\p{Ll})(\\p{Lu})", "$1 $2"), "[^\\pL]+", " "))]
}
