GO ?= go
# It needs the packages of .ci/requirements.txt.
PYTHON ?= $(or $(REPRISE_TEST_PYTHON),python3)
# Nested modules keep their dependencies out of the main one.
NESTED := cmd/dev/bench cmd/dev/breaks examples/boltstore
# make test leaves these out. The simulation's tests include the planted bugs.
LONG_PACKAGES := host/internal/simulation|cmd/dev/dist|cmd/dev/load|cmd/dev/saveset
# The tests keep the machine code of their guests here, between runs too. cmd/dev/harness has the same default.
export REPRISE_TEST_COMPILE_CACHE ?= $(CURDIR)/bin/test/compiled
# A cached finding names its file by its full path, so a cache that checkouts share reports the files of another one.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache
# test-all runs the host's suite on SQLite, on bolt, and on each of these.
DATABASES := postgres mysql mysql-no-backslash
# On all but SQLite, these tests stand for the suite until test-stores runs all of it.
CORE_TESTS := TestM[0-9]|Exactly|Filters|Attribute|TestPollsCanBeRetried|Fence|RepliesAreLost|TestConcurrentSignals|Repeated|TestRetentionKeepsWhat
# What is compiled for the sandbox is checked for that target too.
GUEST_PACKAGES := ./sdk/workflow/... ./sdk/activity/... ./sdk/internal/... ./examples/order ./examples/agent ./examples/billing/... ./examples/fanout ./examples/shipping
# Go's patterns leave out testdata, where the tests' guests and plugins are.
TEST_PLUGINS := ./cmd/reprise/testdata/plugin/
TEST_GUESTS := $(filter-out $(TEST_PLUGINS),$(sort $(dir $(shell find . -name node_modules -prune -o -path '*/testdata/*' -name '*.go' ! -name '*_test.go' -print))))
# These have files for other systems. test-full checks the whole program for those.
PLATFORM_PACKAGES := ./cmd/reprise/internal/filelock ./cmd/reprise/internal/supervisor ./wasm/sandbox/internal/linear
RUST_CRATES := sdk/rust examples/order-rust cmd/dev/bench/guest-rust
TS_LINT := sdk/typescript/_lint
WEB := host/internal/ui/web
SAVESET := cmd/dev/saveset
CLANG ?= clang
# The WASI SDK has a C library only under the target's new name, and Debian only under the old.
C_TARGET = $(if $(findstring /,$(shell $(CLANG) --target=wasm32-wasip1 -print-file-name=crt1-reactor.o)),wasm32-wasip1,wasm32-wasi)
CHECK_C = $(CLANG) --target=$(C_TARGET) -Wall -Wextra -Werror -fsyntax-only -Isdk/c

.PHONY: build test test-installed test-stores test-fleet test-switchover test-disks test-race simulate soak test-all test-full test-limits test-load test-dist compat saved-set dist fuzz lint lint-go lint-python lint-rust lint-typescript lint-c bench bench-filters corpus generate

build:
	CGO_ENABLED=0 $(GO) build -trimpath -o bin/reprise ./cmd/reprise

# check runs go test, and keeps of its output the results, the failures and the reason for each skip.
CHECK_FUNCTION = status=0; check() { \
	{ $(GO) test "$$@" -count 1 -v -timeout 25m $(TESTFLAGS) 2>&1 || echo FAIL; } | awk -f .ci/summary.awk || status=1; }

# The quick tests, which need only Go. Under -short a long test skips itself.
# Tests spend much of their time waiting, so more run at once than there are cores.
test:
	@$(CHECK_FUNCTION); check -short -parallel 8 $$($(GO) list ./... | grep -Ev '/($(LONG_PACKAGES))$$'); \
	echo "left to make test-all: the host's suite on real stores, and the packages $(subst |, ,$(LONG_PACKAGES)) $(NESTED)"; \
	exit $$status

# Needs PostgreSQL, MySQL, MariaDB, Redis and PgBouncer to be installed. It starts throwaway servers.
test-all:
	$(GO) run ./cmd/dev/withservers $(MAKE) test-installed

# Runs the quick and the long tests, and skips those whose tools or servers are absent. The host's suite is on real stores.
# Many tests wait on other processes, so the nested modules and the other stores run beside the rest, and print after it.
# The pipe between the two carries nothing: unlike &, it lets Ctrl-C reach both.
test-installed:
	@$(CHECK_FUNCTION); scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	on() { echo "the host's suite on $$1:"; check ./host -parallel 4 -store "$$@"; }; \
	others() { \
		on bolt -run '$(CORE_TESTS)'; \
		for database in $(DATABASES); do \
			variable=REPRISE_TEST_$$(echo $$database | tr a-z- A-Z_); \
			if [ -n "$$(printenv $$variable)$$NO_SKIPS" ]; then on $$database -run '$(CORE_TESTS)'; \
			else echo "skipped the host's suite on $$database: $$variable is not set; make test-all sets it"; fi; \
		done; \
		for module in $(NESTED); do check -C $$module ./...; done; \
		return $$status; \
	}; \
	{ others >"$$scratch/others" || touch "$$scratch/failed"; } | \
		{ on sqlite; check $$($(GO) list ./... | grep -v '/host$$'); exit $$status; } || status=1; \
	cat "$$scratch/others"; [ ! -e "$$scratch/failed" ] && exit $$status

# The checks that test-all runs small, at their whole size. It needs the servers of test-all.
test-full: test-stores test-limits test-load test-dist simulate test-fleet test-switchover test-disks soak
	$(GO) test -timeout 60m ./host -store sqlite -full -skip TestLimits
	$(GO) test -timeout 60m ./$(SAVESET) -run SavedSet -flips 1000
	$(GO) test -timeout 60m ./cmd/reprise -run AcrossKills -rally-messages 10000
	GOOS=darwin $(GO) vet ./cmd/reprise
	GOOS=windows $(GO) vet ./cmd/reprise

# Runs the host's whole suite on each store but SQLite. It needs the servers of test-all.
test-stores:
	$(GO) run ./cmd/dev/withservers sh -ec 'for store in bolt $(DATABASES); do $(GO) test -count 1 -timeout 60m ./host -parallel 4 -store $$store; done'

# Runs the simulation on SEEDS seeds, from SEED on, and has it find the planted bugs.
SEED ?= 1
SEEDS ?= 10000
simulate:
	$(GO) test -count 1 -timeout 4h -v ./host/internal/simulation -run TestSeeds -seed $(SEED) -seeds $(SEEDS)
	$(GO) test -count 1 -timeout 60m -v ./host/internal/simulation -run TestPlanted

# Needs the databases to be installed, and the right to mount a file system.
test-fleet:
	$(GO) test -count 1 -timeout 60m -v ./cmd/reprise -run TestFleet -whole-fleet

# Fills the disk of each database 50 times. It needs the same.
test-disks:
	$(GO) test -count 1 -timeout 60m -v -parallel 4 ./plugins/internal/servertest -run TestFullDisks -full-disks 50

# Needs the servers of test-all, and PgBouncer.
test-switchover:
	$(GO) run ./cmd/dev/withservers $(GO) test -count 1 -timeout 60m -v ./plugins/internal/servertest -run 'TestSwitchover|TestBehindPgBouncer/load' -writes 10000

SOAK ?= 20m
soak:
	$(GO) test -count 1 -timeout 0 -v ./cmd/reprise -run TestMixedLoad -soak $(SOAK)

test-race:
	$(MAKE) test-installed TESTFLAGS='-race -timeout 90m'

# Takes each limit to its default and past it, one at a time. One writes a history of 1 GiB.
test-limits:
	$(GO) test -timeout 60m ./host -store sqlite -full -run TestLimits -parallel 1 -v $(TESTFLAGS)

# Overloads a host that has 1 GiB, with each load at its full count and at ten times that.
test-load:
	$(GO) test -count 1 -timeout 60m -v ./cmd/dev/load -times 1 $(TESTFLAGS)
	$(GO) test -count 1 -timeout 60m -v ./cmd/dev/load -times 10 $(TESTFLAGS)

# Runs the order example from this machine's archive as make dist compiles it, and from a clone of what is committed.
test-dist:
	$(GO) test -count 1 -timeout 30m ./cmd/dev/dist -release

# Checks that the working tree keeps what the commit BASE promised: its interfaces, its plugins, and what it stored.
compat:
	@test -n '$(BASE)' || { echo 'name a commit: make compat BASE=v1.0.0' >&2; exit 2; }
	@git cat-file -e '$(BASE)^{commit}' 2>/dev/null || \
		{ echo 'this clone does not have the commit $(BASE): if it is shallow, run git fetch --unshallow' >&2; exit 2; }
	@set -e; base=$$(mktemp -d); trap 'rm -rf "$$base"' EXIT; status=0; \
	git archive --prefix source/ --output "$$base/source.tar" '$(BASE)'; tar -xf "$$base/source.tar" -C "$$base"; \
	saveset=$$(cd "$$base/source" && find ./cmd -type d -name saveset); \
	$(GO) build -C "$$base/source" -o "$$base/" ./cmd/reprise "$$saveset"; \
	$(GO) build -o "$$base/current" ./cmd/reprise; \
	$(GO) run -C cmd/dev/breaks . "$$base/source" "$$base/reprise" "$(CURDIR)" "$$base/current" || status=1; \
	$(GO) build -C "$$base/source/examples/boltstore" -o "$$base/reprise-store-bolt"; \
	"$$base/current" plugin check "$$base/reprise-store-bolt" "bolt:$$base/check.bolt" || status=1; \
	$(GO) test -count 1 -timeout 30m ./$(SAVESET) -run SavedSet -base "$$base" -servers $(TESTFLAGS) || status=1; \
	exit $$status

# Has the binary REPRISE store a run of every kind in the new folder SET.
saved-set:
	$(GO) run ./$(SAVESET) -reprise '$(REPRISE)' -store '$(STORE)' '$(SET)'

dist:
	$(GO) run ./cmd/dev/dist -o dist -version '$(VERSION)' -platforms '$(PLATFORMS)'

# Fuzzes in turn each target whose name begins with FUZZ. A failing input is saved under its package's testdata, where go test runs it.
# Only reprise's own packages are instrumented: go test -fuzz would do SQLite too, which takes many minutes.
FUZZ ?= Fuzz
FUZZTIME ?= 5m
fuzz:
	@status=0; program=$$(mktemp); trap 'rm -f "$$program"' EXIT; \
	for target in $$(grep -roE --include='*_test.go' --exclude-dir=node_modules '^func $(FUZZ)\w*' . | sed 's/func //' | sort); do \
		echo $$target; dir=$$(dirname $$target); \
		$(GO) test -c -o "$$program" -gcflags="$$($(GO) list -m)/...=-d=libfuzzer" $$dir && (cd $$dir && "$$program" -test.run '^$$' -test.fuzz "^$${target##*:}\$$" \
			-test.fuzztime $(FUZZTIME) -test.fuzzminimizetime 20x -test.fuzzcachedir "$$($(GO) env GOCACHE)/fuzz/reprise" $(FUZZFLAGS)) || status=1; \
	done; exit $$status

lint: lint-go lint-python lint-rust lint-typescript lint-c
	shellcheck .ci/run

lint-go:
	@set -e; for module in . $(NESTED); do (cd $$module && $(GO) vet ./... && golangci-lint run ./...); done
	$(GO) vet $(TEST_PLUGINS) && golangci-lint run $(TEST_PLUGINS)
	GOOS=wasip1 GOARCH=wasm $(GO) vet $(GUEST_PACKAGES) $(TEST_GUESTS)
	GOOS=wasip1 GOARCH=wasm golangci-lint run --tests=false $(GUEST_PACKAGES) $(TEST_GUESTS)
	GOOS=darwin $(GO) vet $(PLATFORM_PACKAGES)
	GOOS=windows $(GO) vet $(PLATFORM_PACKAGES)

lint-python:
	$(PYTHON) -m ruff check --no-cache .
	$(PYTHON) -m ruff format --no-cache --check .
	$(PYTHON) -m mypy --strict --cache-dir /dev/null examples/shipping

lint-rust:
	@set -ex; for crate in $(RUST_CRATES); do \
		cargo fmt --manifest-path $$crate/Cargo.toml --all --check; \
		cargo clippy --manifest-path $$crate/Cargo.toml --quiet --locked --workspace --target wasm32-unknown-unknown -- -D warnings; \
	done

lint-typescript:
	npm ci --prefix $(TS_LINT) --ignore-scripts --no-audit --no-fund --no-update-notifier --prefer-offline
	$(TS_LINT)/node_modules/.bin/tsc -p sdk/typescript
	$(TS_LINT)/node_modules/.bin/tsc -p $(WEB)
	$(TS_LINT)/node_modules/.bin/eslint -c $(TS_LINT)/eslint.config.mjs sdk/typescript examples/order-typescript $(WEB)/*.js

lint-c:
	$(CHECK_C) -std=c11 -Wpedantic -Wconversion -Wshadow -DREPRISE_IMPLEMENTATION -x c sdk/c/reprise.h
	$(CHECK_C) -std=c++11 -x c++ sdk/c/reprise.h
	$(CHECK_C) -std=gnu2x -x c sdk/c/conformance/*.c sdk/c/testdata/edges/*.c cmd/reprise/internal/scaffold/templates/c/main.c.tmpl

# With restate-server on the path, the benchmark moves into a network namespace that has only loopback. That needs unshare and ip.
bench: build
	cd cmd/dev/bench && $(GO) run . -reprise ../../../bin/reprise $(if $(CHECK),-check) $(BENCHFLAGS)

# Lists 1,000,000 runs on each dialect. Needs PostgreSQL and MySQL to be installed.
bench-filters: build
	@status=0; for store in sqlite postgres mysql; do \
		$(GO) run -C cmd/dev/bench . -reprise ../../../bin/reprise -check -only filters -store $$store $(BENCHFLAGS) || status=1; \
	done; exit $$status

# Records the entries that the replay corpus lacks. Needs wat2wasm.
corpus:
	$(GO) run ./cmd/dev/recordcorpus

# Makes the messages of the plugin protocol from plugin.proto. Needs protoc.
generate:
	cd plugins/rpc && protoc --plugin=protoc-gen-go="$$($(GO) tool -n protoc-gen-go)" \
		--go_out=paths=source_relative:internal/pb plugin.proto
