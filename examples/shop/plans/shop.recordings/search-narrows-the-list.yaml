version: 1
scenario: Search narrows the list
fingerprint: 52d9a8ab568e12eb
steps:
  - do: type
    page: /
    target: {role: searchbox, name: Search products}
    text: teapot
  - do: press
    page: /
    text: Enter
  - do: verify
    page: /
    heading: Products
    outcome: 1
    checks: [{kind: no_text, text: Blue mug}]
