# `make snapshot` builds every archive in dist/. A tag such as v1.2.3 publishes them.
version: 2
project_name: sextant

builds:
  - main: ./cmd/sextant
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    tags: [nomsgpack]
    ldflags: ["-s -w -funcalign=16 -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, docs]

checksum:
  name_template: checksums.txt

release:
  draft: true
