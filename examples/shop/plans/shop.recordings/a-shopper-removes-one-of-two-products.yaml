version: 1
scenario: A shopper removes one of two products
fingerprint: 8f5aca384eff67be
steps:
  - do: click
    page: /
    target: {role: button, name: Add to cart, context: Blue mug $12.00, twins: true}
  - do: click
    page: /
    target: {role: button, name: Add to cart, context: Green teapot $30.00, twins: true}
  - do: click
    page: /
    target: {role: link, name: Cart (2)}
  - do: click
    page: /cart
    target: {role: button, name: Remove, context: Blue mug 1 $12.00, twins: true}
  - do: verify
    page: /cart
    heading: Cart
    outcome: 1
    checks: [{kind: no_text, text: Blue mug}]
  - do: verify
    page: /cart
    outcome: 2
    checks: [{kind: text, text: Green teapot}]
