version: 1
scenario: A customer changes their name
fingerprint: 213f6adb91a68622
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
    target: {role: textbox, name: Name}
    text: ${marker}
  - do: click
    page: /account
    target: {role: button, name: Save}
  - do: reload
    page: /account
  - do: verify
    page: /account
    outcome: 1
    checks: [{kind: control, role: textbox, name: Name, value: '${marker}'}]
