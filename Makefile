GO ?= go
# Nested modules keep their dependencies out of the main one.
MODULES := . cmd/bench
# What is compiled for the sandbox is checked for that target too.
GUEST_PACKAGES := ./sdk/workflow/... ./sdk/activity/... ./sdk/internal/... ./examples/...
# Go's patterns leave out testdata, where the tests' guests are.
TEST_GUESTS := $(sort $(dir $(shell find . -path '*/testdata/*' -name '*.go')))

.PHONY: build test test-full lint bench generate

build:
	$(GO) build -trimpath -o bin/reprise ./cmd/reprise

# The filter keeps results, failures and the reason for each skip.
test:
	@status=0; for module in $(MODULES); do \
		{ (cd $$module && $(GO) test -v -timeout 25m $(TESTFLAGS) ./... 2>&1) || echo "FAIL $$module"; } | awk -f .ci/summary.awk || status=1; \
	done; exit $$status

# The checks that make test runs small, at their whole size.
test-full:
	$(GO) test -timeout 60m ./host -full

lint:
	@set -e; for module in $(MODULES); do (cd $$module && $(GO) vet ./... && golangci-lint run ./...); done
	GOOS=wasip1 GOARCH=wasm $(GO) vet $(GUEST_PACKAGES) $(TEST_GUESTS)
	GOOS=wasip1 GOARCH=wasm golangci-lint run --tests=false $(GUEST_PACKAGES) $(TEST_GUESTS)
	GOOS=darwin $(GO) vet ./cmd/reprise
	GOOS=windows $(GO) vet ./cmd/reprise
	shellcheck .ci/run

bench: build
	cd cmd/bench && $(GO) run . -reprise ../../bin/reprise $(if $(CHECK),-check)

# Needs protoc.
generate:
	$(GO) generate ./...
