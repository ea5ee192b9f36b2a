version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets: [std-error-handling]
  settings:
    # The walls between the rooms; docs/architecture.md gives the reasons.
    depguard:
      rules:
        dsl:
          files: ["**/dsl/*.go", "!$test"]
          list-mode: lax
          allow: [net/url]
          deny:
            - { pkg: net, desc: the language uses no network }
            - { pkg: os/exec, desc: the language starts no process }
            - { pkg: github.com/go-rod, desc: the language uses no browser }
            - { pkg: github.com/engine/engine, desc: the language depends on no other room }
        gate:
          files: ["**/gate/*.go", "**/gate/**/*.go", "!$test"]
          deny:
            - { pkg: github.com/hashicorp/hcl, desc: the gate knows no HCL }
            - { pkg: github.com/zclconf/go-cty, desc: the gate computes in float64 }
            - { pkg: github.com/engine/engine/dsl, desc: the gate knows no HCL }
        roles:
          files:
            - "**/plugins/navigator/**"
            - "**/plugins/pilot/**"
            - "**/plugins/prima/**"
            - "**/plugins/tester/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/engine/engine/plugins
          deny:
            - { pkg: github.com/engine/engine, desc: a role imports the SDK and nothing else of ours }
        cli:
          files: ["**/internal/cli/*.go", "!$test"]
          deny:
            - { pkg: github.com/engine/engine/internal/interp, desc: the CLI is built on the root package }
            - { pkg: github.com/engine/engine/internal/browser, desc: the CLI is built on the root package }
            - { pkg: github.com/engine/engine/internal/pluginhost, desc: the CLI is built on the root package }
        temporal:
          files: ["$all", "!**/internal/fleet/**", "!$test"]
          deny:
            - { pkg: go.temporal.io, desc: only engine-worker carries Temporal }
        rod:
          files: ["$all", "!**/internal/browser/**"]
          deny:
            - { pkg: github.com/go-rod, desc: rod stays behind the browser package }

formatters:
  enable: [gofmt]
