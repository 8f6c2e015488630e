version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nilerr
    - revive
    - unconvert
  settings:
    # The layers of docs/architecture.md, from the top. A rule keeps a layer's
    # packages from all but the layers that it leaves out: its own and those above.
    # So a package that is not listed is in the lowest.
    depguard:
      rules:
        faces:
          files:
            - &tests "!$test"
            - &commands "!${base-path}/cmd/**"
            - &faces "!${base-path}/{internal/web,internal/client}/**"
          deny:
            - pkg: github.com/sextant/sextant/internal/web
            - pkg: github.com/sextant/sextant/internal/client
        http:
          files: [*tests, *commands, *faces, &http "!${base-path}/internal/server/**"]
          deny:
            - pkg: github.com/sextant/sextant/internal/server
        protocol:
          files: [*tests, *commands, *faces, *http, &protocol "!${base-path}/{mcp,internal/namespace,internal/prove}/**"]
          deny:
            - pkg: github.com/sextant/sextant/mcp
            - pkg: github.com/sextant/sextant/internal/namespace
            - pkg: github.com/sextant/sextant/internal/prove
        questions:
          files: [*tests, *commands, *faces, *http, *protocol, &questions "!${base-path}/{internal/query,internal/check,internal/record,internal/picture}/**"]
          deny:
            - pkg: github.com/sextant/sextant/internal/query
            - pkg: github.com/sextant/sextant/internal/check
            - pkg: github.com/sextant/sextant/internal/record
            - pkg: github.com/sextant/sextant/internal/picture
        upkeep:
          files: [*tests, *commands, *faces, *http, *protocol, *questions, &upkeep "!${base-path}/{internal/sources,internal/backend,internal/usage,internal/adopt,internal/hook,internal/orderdesk}/**"]
          deny:
            - pkg: github.com/sextant/sextant/internal/sources
            - pkg: github.com/sextant/sextant/internal/backend
            - pkg: github.com/sextant/sextant/internal/usage
            - pkg: github.com/sextant/sextant/internal/adopt
            - pkg: github.com/sextant/sextant/internal/hook
            - pkg: github.com/sextant/sextant/internal/orderdesk
        catalog:
          files: [*tests, *commands, *faces, *http, *protocol, *questions, *upkeep, &catalog "!${base-path}/{internal/catalog,internal/access}/**"]
          deny:
            - pkg: github.com/sextant/sextant/internal/catalog
            - pkg: github.com/sextant/sextant/internal/access
        libraries:
          files: [*tests, *commands, *faces, *http, *protocol, *questions, *upkeep, *catalog, &libraries "!${base-path}/{graph/store,search,ingest,internal/contract,internal/history,internal/steps,internal/uses,internal/export,internal/graphtest,internal/eval}/**"]
          deny:
            - pkg: github.com/sextant/sextant/graph/store
            - pkg: github.com/sextant/sextant/search
            - pkg: github.com/sextant/sextant/ingest
            - pkg: github.com/sextant/sextant/internal/contract
            - pkg: github.com/sextant/sextant/internal/history
            - pkg: github.com/sextant/sextant/internal/steps
            - pkg: github.com/sextant/sextant/internal/uses
            - pkg: github.com/sextant/sextant/internal/export
            - pkg: github.com/sextant/sextant/internal/graphtest
            - pkg: github.com/sextant/sextant/internal/eval
        graph:
          files: [*tests, *commands, *faces, *http, *protocol, *questions, *upkeep, *catalog, *libraries, "!${base-path}/graph/**"]
          deny:
            - pkg: github.com/sextant/sextant/graph$
        one-yaml:
          deny:
            - pkg: github.com/goccy/go-yaml
              desc: use go.yaml.in/yaml/v3
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
