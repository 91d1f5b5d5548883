version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        # Imports run one way: helpers, the library, the bouncer, programs.
        helpers:
          list-mode: lax
          files: ["**/wire/*.go", "**/ircstate/*.go", "**/internal/transport/*.go", "**/internal/textio/*.go", "**/internal/config/*.go", "**/internal/identd/*.go", "**/internal/upgrade/*.go", "**/internal/panics/*.go", "**/internal/delay/*.go", "**/internal/boltpage/*.go", "**/internal/flood/*.go", "**/internal/quirks/*.go", "**/internal/presets/*.go", "**/internal/botcompat/*.go", "**/internal/importer/chatlog/*.go", "**/internal/testkit/*/*.go", "!$test"]
          deny: [{pkg: example.com/sluice, desc: see docs/architecture.md}]
          allow:
            - example.com/sluice/wire
            - example.com/sluice/internal/delay
            - example.com/sluice/internal/flood
            - example.com/sluice/internal/textio
            - example.com/sluice/internal/panics
        # Storage and the state know nothing of connections.
        state:
          list-mode: lax
          files: ["**/metadata/*.go", "**/batcher/*.go", "**/storage/*.go", "**/internal/secrets/*.go", "**/internal/hostmask/*.go", "**/internal/ctcp/*.go", "!$test"]
          deny: [{pkg: example.com/sluice, desc: see docs/architecture.md}]
          allow:
            - example.com/sluice/wire
            - example.com/sluice/ircstate
            - example.com/sluice/metadata
            - example.com/sluice/internal/boltpage
        # Rules know no network, so the bouncer and the terminal client share them.
        rules:
          list-mode: lax
          files: ["**/internal/rules/*.go", "!$test"]
          deny: [{pkg: example.com/sluice, desc: see docs/architecture.md}]
          allow:
            - example.com/sluice/wire
            - example.com/sluice/ircstate
            - example.com/sluice/internal/hostmask
        # The engine stores nothing.
        engine:
          list-mode: lax
          files: ["**/engine/*.go", "**/replay/*.go", "!$test"]
          deny: [{pkg: example.com/sluice, desc: see docs/architecture.md}]
          allow:
            - example.com/sluice/wire
            - example.com/sluice/ircstate
            - example.com/sluice/metadata
            - example.com/sluice/batcher
            - example.com/sluice/engine
            - example.com/sluice/internal/transport
            - example.com/sluice/internal/textio
            - example.com/sluice/internal/panics
            - example.com/sluice/internal/delay
            - example.com/sluice/internal/flood
            - example.com/sluice/internal/quirks
            - example.com/sluice/internal/secrets
            - example.com/sluice/internal/importer/chatlog
            - example.com/sluice/internal/testkit
        # These reach their network only through an interface of their own.
        network-parts:
          list-mode: lax
          files: ["**/internal/network/*/*.go", "**/internal/accounts/*.go", "**/internal/accounts/openid/*.go", "**/internal/dial/*.go", "**/internal/upload/*.go", "**/internal/upload/geotag/*.go", "!$test"]
          deny: [{pkg: example.com/sluice, desc: see docs/architecture.md}]
          allow:
            - example.com/sluice/wire
            - example.com/sluice/ircstate
            - example.com/sluice/metadata
            - example.com/sluice/engine
            - example.com/sluice/storage
            - example.com/sluice/internal/network/work
            - example.com/sluice/internal/accounts
            - example.com/sluice/internal/dial
            - example.com/sluice/internal/upload/geotag
        # A network knows devices only as a Receiver.
        network:
          list-mode: lax
          files: ["**/internal/network/*.go", "**/internal/push/*.go", "!$test"]
          deny:
            - pkg: example.com/sluice/internal/device
        # The bouncer supervises these.
        device:
          list-mode: lax
          files: ["**/internal/network/*.go", "**/internal/push/*.go", "**/internal/device/*.go", "!$test"]
          deny:
            - pkg: example.com/sluice/internal/bouncer
        # Programs are built on the bouncer.
        bouncer:
          list-mode: lax
          files: ["**/internal/network/*.go", "**/internal/device/*.go", "**/internal/bouncer/*.go", "!$test"]
          deny:
            - pkg: example.com/sluice/internal/admin
            - pkg: example.com/sluice/internal/importer
            - pkg: example.com/sluice/internal/simulator
            - pkg: example.com/sluice/internal/report
            - pkg: example.com/sluice/internal/serve
            - pkg: example.com/sluice/internal/web
            - pkg: example.com/sluice/internal/chat$
            - pkg: example.com/sluice/internal/tui
            - pkg: example.com/sluice/internal/launch
        # Pictures in a terminal know nothing of IRC.
        graphics:
          list-mode: lax
          files: ["**/internal/tui/graphics/*.go", "!$test"]
          deny:
            - pkg: example.com/sluice
        # The chat model knows no screen, and reaches a bouncer only over IRC and FILEHOST.
        chat:
          list-mode: lax
          files: ["**/internal/chat/*.go", "**/internal/tui/readline/*.go", "!$test"]
          deny:
            - pkg: github.com/gdamore
            - pkg: example.com/sluice/internal/tui
            - pkg: example.com/sluice/internal/network
            - pkg: example.com/sluice/internal/device
            - pkg: example.com/sluice/internal/bouncer
            - pkg: example.com/sluice/storage
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
    thelper:
      tb: {name: false}
    gocognit:
      min-complexity: 30
  exclusions:
    rules:
      # A deferred clean-up of something only read, or already given up on.
      - linters: [errcheck]
        source: ^\s*defer [\w.]+\.(Close|RemoveAll|Remove)\(
      # A test's stand-in must have the signature of what it replaces.
      - linters: [unparam]
        path: _test\.go
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [example.com/sluice]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
