version: 1
scenario: The total covers every line
fingerprint: a96f2a9b114e716d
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
  - do: verify
    page: /cart
    outcome: 1
    checks: [{kind: text, text: 'Total: $42.00'}]
