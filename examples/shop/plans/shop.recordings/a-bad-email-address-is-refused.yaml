version: 1
scenario: A bad email address is refused
fingerprint: fce6793f0010a445
sign_ins:
  - for: ${site}/account
    at: ${site}/login
    account: c240f3a4c1399b37
    steps:
      - do: type
        target: {role: textbox, name: User name}
        text: tester
      - do: type
        target: {role: textbox, name: Password, password: true}
        text: '{{secret:SHOP_PASSWORD}}'
      - do: click
        target: {role: button, name: Sign in}
steps:
  - do: type
    page: /account
    target: {role: textbox, name: Email}
    text: nonsense
  - do: click
    page: /account
    target: {role: button, name: Save}
  - do: verify
    page: /account
    outcome: 1
    checks: [{kind: message, text: The email address is not valid}]
