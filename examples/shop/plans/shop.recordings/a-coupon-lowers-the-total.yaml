version: 1
scenario: A coupon lowers the total
fingerprint: 3d70263023bf5ce8
steps:
  - do: click
    page: /
    target: {role: button, name: Add to cart, context: Green teapot $30.00, twins: true}
  - do: click
    page: /
    target: {role: link, name: Cart (1)}
  - do: type
    page: /cart
    target: {role: textbox, name: Coupon}
    text: SPRING
  - do: press
    page: /cart
    text: Enter
  - do: verify
    page: /cart
    outcome: 1
    checks: [{kind: text, text: 'Total: $27.00'}]
