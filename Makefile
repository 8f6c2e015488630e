GO ?= go
TESTFLAGS ?=
PACKAGES ?= ./...
FUZZTIME ?= 10s
BENCH ?= catalogue dbt files history
KILLS ?= 200
SOAK ?= 20m
# No symbols, less padding between functions, and none of gin's MessagePack, which no route uses.
RELEASE := -trimpath -tags nomsgpack -ldflags '-s -w -funcalign=16'

.PHONY: build install run test promise docs fuzz eval localise mutate kills soak bench lint cross snapshot clean

# Sextant needs no C. The tests keep cgo, which the race detector does need.
build install run lint cross: export CGO_ENABLED = 0

build: ## bin/sextant
	$(GO) build $(RELEASE) -o bin/ ./cmd/sextant

install:
	$(GO) install $(RELEASE) ./cmd/sextant

run: build ## serve the demo on 127.0.0.1:8080
	bin/sextant serve --demo

test: ## tests that need Python, Node.js or the model say so and skip; .ci/run supplies them
	$(GO) test $(TESTFLAGS) $(PACKAGES)

fuzz: ## each fuzz target in turn, for FUZZTIME; a finding is saved under testdata/fuzz, where it stays as a test
	@grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z0-9]*' . | sort | while IFS=': ' read -r file _ target; do \
		echo "$$target in $${file%/*}"; \
		$(GO) test $(TESTFLAGS) -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) "$${file%/*}" || exit; \
	done

promise: ## record new tools, flags, keys, routes and exported names, and a store of a new format
	cd cmd/sextant && $(GO) test -run Promised -update

docs: ## write the manual's tables of tools and of config keys
	cd cmd/sextant && $(GO) test -run TableOfTools -update
	cd internal/workspace/config && $(GO) test -run DocsListEveryKey -update

localise: build ## does assemble_context find the models that later commits edited? CLONE is cal-itp/data-infra at a21cd7bd83
	python3 -B ../shared/tools/localise.py bin/sextant '$(CLONE)' f20856f3f | awk '{ print; solved = $$4 + 0 } END { exit solved < 0.72 }'

eval: $(if $(CLONE),localise) ## search quality on public data; needs SEXTANT_TEST_MODEL
	cd internal/testkit/eval && $(GO) test -timeout 30m -run 'Search|Learning' -eval

mutate: ## holds check's verdicts on every mutation to real dbt; needs SEXTANT_TEST_VENV
	cd internal/change/check && $(GO) test -v -timeout 60m -run Mutations -mutations 1000

kills: ## kill -9 while migrating, importing, indexing, embedding and closing
	cd cmd/sextant && $(GO) test -v -timeout 0 -run TestKills -kills $(KILLS)

soak: ## mixed work, which must leave memory, goroutines and file handles flat; Linux or macOS
	cd cmd/sextant && $(GO) test -timeout 0 -run '^$$' -bench Soak -benchtime $(SOAK)

bench: build ## the binary at 100,000 entities; BENCH=vectors takes ten minutes more
	python3 -B bench/run.py $(BENCH)

# Its cache holds absolute paths, so two checkouts cannot share one.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.cache/lint
lint: ## go vet is among its linters
	golangci-lint run

cross: ## check that the other systems build
	GOOS=darwin GOARCH=arm64 $(GO) build ./...
	GOOS=windows GOARCH=amd64 $(GO) build ./...

snapshot: ## the six release archives, in dist/; needs goreleaser
	goreleaser release --snapshot --clean

clean:
	rm -rf bin dist
