version: "2"
linters:
  default: standard
  enable:
    - copyloopvar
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
