version: 1
scenario: A shopper places an order
fingerprint: aba7a6a4b10f8d97
steps:
  - do: click
    page: /
    target: {role: button, name: Add to cart, context: Oak tray $18.00, twins: true}
  - do: click
    page: /
    target: {role: link, name: Cart (1)}
  - do: click
    page: /cart
    target: {role: button, name: Place order}
  - do: verify
    page: /orders
    outcome: 1
    checks: [{kind: text, text: Order of $18.00}]
