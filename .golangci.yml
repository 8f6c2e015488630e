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
    misspell:
      ignore-rules: [mosquitto] # the MQTT broker
    # The layers of docs/architecture.md, from the top. A rule keeps a layer's
    # packages from all but the layers that it leaves out: its own and those above.
    # So a package that is not listed is in the lowest.
    depguard:
      rules:
        faces:
          files: [&tests "!$test", &commands "!${base-path}/cmd/**", &faces "!${base-path}/{internal/server/web,internal/server/client}/**"]
          deny:
            - pkg: github.com/sextant/sextant/internal/server/web
            - pkg: github.com/sextant/sextant/internal/server/client
        http:
          files: [*tests, *commands, *faces, &http "!${base-path}/internal/server/*.go"]
          deny:
            - pkg: github.com/sextant/sextant/internal/server$
        protocol:
          files: [*tests, *commands, *faces, *http, &protocol "!${base-path}/{mcp,internal/workspace/namespace,internal/editor/prove}/**"]
          deny:
            - pkg: github.com/sextant/sextant/mcp
            - pkg: github.com/sextant/sextant/internal/workspace/namespace
            - pkg: github.com/sextant/sextant/internal/editor/prove
        questions:
          files: [*tests, *commands, *faces, *http, *protocol, &questions "!${base-path}/{internal/query,assemble/gather,internal/change/check,internal/server/record,internal/server/picture}/**"]
          deny:
            - pkg: github.com/sextant/sextant/internal/query$
            - pkg: github.com/sextant/sextant/assemble/gather
            - pkg: github.com/sextant/sextant/internal/change/check
            - pkg: github.com/sextant/sextant/internal/server/record
            - pkg: github.com/sextant/sextant/internal/server/picture
        upkeep:
          files: [*tests, *commands, *faces, *http, *protocol, *questions, &upkeep "!${base-path}/{internal/workspace/sources,internal/workspace/checkout,internal/backend,internal/editor/adopt,internal/editor/hook}/**"]
          deny:
            - pkg: github.com/sextant/sextant/internal/workspace/sources
            - pkg: github.com/sextant/sextant/internal/workspace/checkout
            - pkg: github.com/sextant/sextant/internal/backend$
            - pkg: github.com/sextant/sextant/internal/backend/usage
            - pkg: github.com/sextant/sextant/internal/backend/orderdesk
            - pkg: github.com/sextant/sextant/internal/editor/adopt
            - pkg: github.com/sextant/sextant/internal/editor/hook
        catalog:
          files: [*tests, *commands, *faces, *http, *protocol, *questions, *upkeep, &catalog "!${base-path}/{internal/catalog,internal/server/access}/**"]
          deny:
            - pkg: github.com/sextant/sextant/internal/catalog$
            - pkg: github.com/sextant/sextant/internal/server/access
        libraries:
          files: [*tests, *commands, *faces, *http, *protocol, *questions, *upkeep, *catalog, &libraries "!${base-path}/{graph/store,search,ingest,internal/text/scrub,internal/impact,internal/resolve,internal/describe,internal/apishape,internal/change,internal/testkit}/**"]
          deny:
            - pkg: github.com/sextant/sextant/graph/store
            - pkg: github.com/sextant/sextant/search
            - pkg: github.com/sextant/sextant/ingest
            - pkg: github.com/sextant/sextant/internal/impact
            - pkg: github.com/sextant/sextant/internal/describe
            - pkg: github.com/sextant/sextant/internal/resolve
            - pkg: github.com/sextant/sextant/internal/change
            - pkg: github.com/sextant/sextant/internal/query/graphquery
            - pkg: github.com/sextant/sextant/internal/backend/tooluse
            - pkg: github.com/sextant/sextant/internal/catalog/export
        graph:
          files: [*tests, *commands, *faces, *http, *protocol, *questions, *upkeep, *catalog, *libraries, "!${base-path}/graph/**"]
          deny:
            - pkg: github.com/sextant/sextant/graph$
        one-yaml:
          deny:
            - pkg: github.com/goccy/go-yaml
              desc: use go.yaml.in/yaml/v4
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
