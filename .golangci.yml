version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, unconvert, usestdlibvars]
  settings:
    errcheck:
      exclude-functions:
        # It only lets go of a stream, and cannot fail.
        - (*github.com/mirrorbox-eval/mirrorbox/wasm/guest/internal/proc.File).Close
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
