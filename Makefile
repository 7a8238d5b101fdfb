GO ?= go
# It needs the packages of .ci/requirements.txt.
PYTHON ?= $(or $(REPRISE_TEST_PYTHON),python3)
# Nested modules keep their dependencies out of the main one.
MODULES := . cmd/bench examples/boltstore
# The engine's suite runs on SQLite with the rest, on bolt, and on each of these that has a server.
DATABASES := postgres mysql mysql-no-backslash mariadb
# What is compiled for the sandbox is checked for that target too.
GUEST_PACKAGES := ./sdk/workflow/... ./sdk/activity/... ./sdk/internal/... ./examples/order ./examples/agent ./examples/fanout ./examples/shipping
# Go's patterns leave out testdata, where the tests' guests and plugins are.
TEST_PLUGINS := ./cmd/reprise/testdata/plugin/
TEST_GUESTS := $(filter-out $(TEST_PLUGINS),$(sort $(dir $(shell find . -path '*/testdata/*' -name '*.go'))))

.PHONY: build test test-all test-full lint bench corpus generate

build:
	$(GO) build -trimpath -o bin/reprise ./cmd/reprise

# The filter keeps results, failures and the reason for each skip.
test:
	@status=0; \
	check() { echo "go test $$*"; { $(GO) test "$$@" -v -timeout 25m $(TESTFLAGS) 2>&1 || echo FAIL; } | awk -f .ci/summary.awk || status=1; }; \
	for module in $(MODULES); do check -C $$module ./...; done; \
	check ./host -parallel 4 -store bolt; \
	for database in $(DATABASES); do \
		variable=REPRISE_TEST_$$(echo $$database | tr a-z- A-Z_); \
		if [ -n "$$(printenv $$variable)$$NO_SKIPS" ]; then check ./host -parallel 4 -store $$database; \
		else echo "skipped the engine's suite on $$database: $$variable is not set; make test-all sets it"; fi; \
	done; \
	exit $$status

# Needs PostgreSQL, MySQL, MariaDB and Redis to be installed. It starts throwaway servers.
test-all:
	$(GO) run ./plugins/testdb/withservers $(MAKE) test

# The checks that make test runs small, at their whole size.
test-full:
	$(GO) test -timeout 60m ./host -full
	$(GO) test -timeout 60m ./cmd/reprise -run AcrossKills -rally-messages 10000

lint:
	@set -e; for module in $(MODULES); do (cd $$module && $(GO) vet ./... && golangci-lint run ./...); done
	$(GO) vet $(TEST_PLUGINS) && golangci-lint run $(TEST_PLUGINS)
	GOOS=wasip1 GOARCH=wasm $(GO) vet $(GUEST_PACKAGES) $(TEST_GUESTS)
	GOOS=wasip1 GOARCH=wasm golangci-lint run --tests=false $(GUEST_PACKAGES) $(TEST_GUESTS)
	GOOS=darwin $(GO) vet ./cmd/reprise
	GOOS=windows $(GO) vet ./cmd/reprise
	shellcheck .ci/run
	$(PYTHON) -m ruff check --no-cache .
	$(PYTHON) -m ruff format --no-cache --check .
	$(PYTHON) -m mypy --strict --cache-dir /dev/null examples/shipping

bench: build
	cd cmd/bench && $(GO) run . -reprise ../../bin/reprise $(if $(CHECK),-check) $(BENCHFLAGS)

# Records the entries that the replay corpus lacks. Needs wat2wasm.
corpus: build
	$(GO) run ./wasm/replay/internal/recordcorpus

# Needs protoc.
generate:
	$(GO) generate ./...
