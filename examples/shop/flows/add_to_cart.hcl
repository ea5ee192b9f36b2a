flow "add_to_cart" {
  description = "Puts a product into the sample shop's cart, by its name or else by searching."

  input "url" { type = string }
  input "product" { type = string }

  step "browser.open" "shop" { url = input.url }

  step "decision.pick_product" "button" {
    product = input.product
    page    = step.shop
  }

  step "browser.click" "add" { ref = step.button.ref }
  step "browser.assert_text" "counted" { text = "Cart (1)" }

  result = "${step.button.context}: in the cart"
}

decision "pick_product" {
  description = "Picks the named product from the page, instead of using the shop's search."

  input "product" { type = string }
  input "page" { type = browser.page }

  returns = browser.control
  state   = { product = input.product }

  choice "button" {
    question = "Which of these is `product`?"
    options  = [for c in input.page.controls : c if c.name == "Add to cart"]
    label    = split(" $", option.context)[0] # the card's text, without the price
    match    = input.product
  }

  approve { result = answer.button.value }

  fallback {
    step "browser.type" "search" {
      ref    = [for c in input.page.controls : c.ref if c.role == "searchbox"][0]
      text   = input.product
      submit = true
    }
    step "browser.locate" "found" { name = "Add to cart" }
    require {
      that    = step.found.count == 1
      message = "The search for \"${input.product}\" found ${step.found.count} products."
    }
    result = step.found.controls[0]
  }
}
