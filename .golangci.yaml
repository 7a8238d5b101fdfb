version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - unparam
  exclusions:
    generated: strict
  settings:
    misspell:
      # Left neutral: the docs say "cancelled" and Go says context.Canceled.
      locale: ""
    depguard:
      rules:
        host:
          files: ["**/host/**", "!$test"]
          deny:
            - { pkg: github.com/uptrace/bun, desc: "the host sees storage only through plugins/store" }
            - { pkg: github.com/reprise-engine/reprise/schema, desc: "the host sees storage only through plugins/store" }
            - { pkg: github.com/tetratelabs/wazero, desc: "only wasm/sandbox knows the runtime" }
        host-backends:
          files: ["**/host/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/reprise-engine/reprise/plugins/store$
            - github.com/reprise-engine/reprise/plugins/broker$
          deny:
            - { pkg: github.com/reprise-engine/reprise/plugins, desc: "only cmd/reprise knows both the host and the backends" }
        machine:
          files: ["**/host/internal/machine/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/reprise-engine/reprise/host/internal/limits
            - github.com/reprise-engine/reprise/host/internal/planted
            - github.com/reprise-engine/reprise/host/internal/problem
            - github.com/reprise-engine/reprise/wasm/abi
            - github.com/reprise-engine/reprise/wasm/history
            - github.com/reprise-engine/reprise/wasm/payload
        machine-is-pure:
          files: ["**/host/internal/machine/*.go", "!$test"]
          deny:
            - { pkg: context, desc: "the machine waits for nothing" }
            - { pkg: sync, desc: "the machine has no goroutines" }
            - { pkg: os, desc: "the machine does no I/O" }
            - { pkg: net, desc: "the machine does no I/O" }
            - { pkg: math/rand, desc: "chance is an input of the machine" }
            - { pkg: crypto/rand, desc: "chance is an input of the machine" }
        engine:
          files: ["**/host/internal/engine/*.go", "!$test"]
          deny:
            - { pkg: github.com/reprise-engine/reprise/host/internal/tasks$, desc: "it imports the engine, never the reverse" }
            - { pkg: github.com/reprise-engine/reprise/host/internal/workers, desc: "it imports the engine, never the reverse" }
            - { pkg: github.com/reprise-engine/reprise/host/internal/schedule, desc: "it imports the engine, never the reverse" }
            - { pkg: github.com/reprise-engine/reprise/host/internal/retention, desc: "it imports the engine, never the reverse" }
            - { pkg: net/http, desc: "the engine knows no transport" }
        verify:
          files: ["**/host/internal/verify/*.go", "!$test"]
          deny:
            - { pkg: github.com/reprise-engine/reprise/host/internal/engine, desc: "the checker reads the store, and shares no logic with what wrote it" }
        below-the-host:
          files: ["**/plugins/**", "**/wasm/**", "**/sdk/**", "**/schema/**"]
          deny:
            - { pkg: github.com/reprise-engine/reprise/host, desc: "the host imports these, never the reverse" }
        plugins:
          files: ["**/plugins/**", "**/schema/**"]
          deny:
            - { pkg: github.com/reprise-engine/reprise/wasm, desc: "a store sees events as bytes" }
        contracts-with-guests:
          files: ["**/wasm/abi/*.go", "**/wasm/history/*.go", "**/sdk/api/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/reprise-engine/reprise/wasm/textfile
            - github.com/reprise-engine/reprise/wasm/abi
        sandbox:
          files: ["**/wasm/sandbox/**", "!$test"]
          deny:
            - { pkg: github.com/reprise-engine/reprise/wasm/replay, desc: "replay imports the sandbox, never the reverse" }
            - { pkg: github.com/reprise-engine/reprise/wasm/history, desc: "the sandbox knows calls, not events" }
        guest-sdk:
          files: ["**/sdk/workflow/**", "**/sdk/activity/**", "**/sdk/internal/**", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - github.com/reprise-engine/reprise/sdk
            - github.com/reprise-engine/reprise/wasm/abi

formatters:
  enable:
    - gofmt
