version: 1
scenario: A shopper adds a product
fingerprint: d147199be5b15a40
steps:
  - do: click
    page: /
    target: {role: button, name: Add to cart, context: Blue mug $12.00, twins: true}
  - do: click
    page: /
    target: {role: link, name: Cart (1)}
  - do: verify
    page: /cart
    outcome: 1
    checks: [{kind: text, text: Blue mug}]
  - do: verify
    page: /cart
    outcome: 2
    checks: [{kind: text, text: Cart (1)}]
