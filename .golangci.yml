version: "2"

run:
  timeout: 20m
  build-tags: [engines, controllers, providers, node]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/capi-pivot/capi-pivot]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      # An area imports only from the floors below it: see CONTRIBUTING.md.
      rules:
        steps:
          list-mode: lax
          files: ["**/steps/*/*.go"]
          deny:
            - {pkg: github.com/capi-pivot/capi-pivot/steps, desc: steps never import each other}
        shipped:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/dev/**"]
          deny:
            - {pkg: github.com/capi-pivot/capi-pivot/internal/dev, desc: it is not shipped}
            - {pkg: github.com/capi-pivot/capi-pivot/internal/object/objecttest, desc: it is not shipped}
        floor-1:
          list-mode: lax
          files: ["**/internal/object/**", "**/internal/fault/**", "!$test"]
          allow: [&object github.com/capi-pivot/capi-pivot/internal/object, &fault github.com/capi-pivot/capi-pivot/internal/fault]
          deny: &upwards [{pkg: github.com/capi-pivot/capi-pivot, desc: it is on a higher floor}]
        floor-2:
          list-mode: lax
          files: ["**/internal/selection/**", "**/internal/kube/**", "**/internal/report/**", "!$test"]
          allow: [*object, *fault, &selection github.com/capi-pivot/capi-pivot/internal/selection, &kube github.com/capi-pivot/capi-pivot/internal/kube, &report github.com/capi-pivot/capi-pivot/internal/report]
          deny: *upwards
        floor-3:
          list-mode: lax
          files: ["**/internal/plan/**", "**/internal/backup/**", "!$test"]
          allow: [*object, *fault, *selection, *kube, *report, &plan github.com/capi-pivot/capi-pivot/internal/plan, &backup github.com/capi-pivot/capi-pivot/internal/backup]
          deny: *upwards
        floor-4:
          list-mode: lax
          files: ["**/internal/options/**", "!$test"]
          allow: [*object, *fault, *selection, *kube, *report, *plan, *backup, &options github.com/capi-pivot/capi-pivot/internal/options]
          deny: *upwards
        floor-5:
          list-mode: lax
          files: ["**/internal/side/**", "!$test"]
          allow: [*object, *fault, *selection, *kube, *report, *plan, *backup, *options, &side github.com/capi-pivot/capi-pivot/internal/side]
          deny: *upwards
        floor-6:
          list-mode: lax
          files: ["**/internal/journal/**", "**/internal/write/**", "**/internal/check/**", "!$test"]
          allow: [*object, *fault, *selection, *kube, *report, *plan, *backup, *options, *side, &journal github.com/capi-pivot/capi-pivot/internal/journal, &write github.com/capi-pivot/capi-pivot/internal/write, &check github.com/capi-pivot/capi-pivot/internal/check]
          deny: *upwards
