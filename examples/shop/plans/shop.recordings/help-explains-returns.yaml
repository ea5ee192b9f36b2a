version: 1
scenario: Help explains returns
fingerprint: d01ea7da6831006c
steps:
  - do: click
    page: /
    target: {role: link, name: Help}
  - do: verify
    page: /help
    outcome: 1
    checks: [{kind: text, text: Returns are free for 30 days}]
