version: "2"
run:
  build-tags: [planted, manual]
linters:
  enable: [bodyclose, copyloopvar, errorlint, exhaustive, gocritic, nilerr, nolintlint, revive, unconvert, unparam, usetesting, wastedassign]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
        - name: empty-block
        - name: unreachable-code
formatters:
  enable: [gofmt]
