GOLANGCI_LINT := v2.15.0
NATSCLI       := v0.5.0
APIDIFF       := v0.0.0-20261211212107-2c960c75c82f

TOOLS    := .tools
PACKAGES := ./... ./deploy/e2e/...
TAGS     := mailpit,browser,chaos,clients,oidc,axe,packages

# Some tests run the nats CLI or apidiff.
TEST_TOOLS := $(TOOLS)/natscli-$(NATSCLI)/nats $(TOOLS)/apidiff-$(APIDIFF)/apidiff
TEST_PATH  := PATH="$(CURDIR)/$(TOOLS)/natscli-$(NATSCLI):$(CURDIR)/$(TOOLS)/apidiff-$(APIDIFF):$$PATH"

# The inbox is tested in this browser.
CHROMIUM ?= $(shell command -v chromium || command -v chromium-browser || command -v google-chrome)

# The version names the commit, by a tag if it has one. It is empty if the tree is not a git checkout.
COMMIT  = $(if $(wildcard .git),$(shell git describe --tags --match 'v*' --always --abbrev=12))
VERSION = $(COMMIT)$(if $(COMMIT),$(if $(shell git status --porcelain),+dirty))

.PHONY: build run demo cluster test test-mailpit test-examples test-alerts test-bench chaos chaos-mutants fuzz bench lint generate check-generated
.PHONY: lint-scripts test-packages generate-packages test-sso test-pages check check-compat record-release dist

build: ## Build bin/countersign
	go build -ldflags "-X main.buildVersion=$(VERSION)" -o bin/ ./cmd/countersign

TARGETS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

dist: ## Build an archive for each of TARGETS, and their checksums, in dist
	rm -rf dist
	go run ./deploy/dist dist "$(or $(VERSION),devel)" $(TARGETS)

run: build ## Start a server; pass flags as ARGS="--data /tmp/demo"
	exec bin/countersign serve $(ARGS)

demo: build ## Try the inbox, with a scripted agent in a temporary folder
	exec bin/countersign demo $(ARGS)

cluster: build ## Run three NATS nodes and two replicas of each service, in .cluster
	exec deploy/cluster.sh bin/countersign "$$(go -C deploy/e2e tool -n nats-server)" .cluster $(ARGS)

# After this long, check starts no more of the end-to-end tests that a change affects only through the binary.
CUTOFF = 2m

check: $(TOOLS)/golangci-lint-$(GOLANGCI_LINT)/golangci-lint $(TEST_TOOLS) ## Lint and test what changed since the main branch, or since BASE
	@$(TEST_PATH) go run ./deploy/check -base "$(BASE)" -cutoff $(CUTOFF) -linter $< -tags $(TAGS) $(PACKAGES)

# These packages have tests that measure memory, which the race detector would distort.
COST_PACKAGES = $(shell go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/\/alloctest[] ]/ {print $$1}')

test: $(TEST_TOOLS) ## Run every test but those of the targets below, with the race detector
	$(TEST_PATH) CHROMIUM="$(CHROMIUM)" go test -race -count=1 -timeout 60m $(if $(CHROMIUM),-tags browser) $(PACKAGES)
	go test -count=1 $(COST_PACKAGES)
ifeq ($(CHROMIUM),)
	@printf '\n*** THE BROWSER TESTS WERE LEFT OUT: there is no Chromium on PATH. ***\n*** Install one, or name it: make test CHROMIUM=/path/to/chrome    ***\n\n' >&2
endif

test-mailpit: ## Send mail to Mailpit, a real SMTP server, which must be on PATH
	@command -v mailpit >/dev/null || { echo "mailpit is not on PATH; install it, or run .ci/run, which does" >&2; exit 1; }
	go test -race -count=1 -tags mailpit ./deploy/e2e/mailpit

test-sso: deploy/e2e/inbox/provider/node_modules/.package-lock.json ## Sign in with a browser at npm's oidc-provider; needs Node.js and Chromium
	@test -n "$(CHROMIUM)" || { echo "there is no Chromium on PATH; install one, or name it with CHROMIUM=/path/to/chrome" >&2; exit 1; }
	CHROMIUM="$(CHROMIUM)" go test -race -count=1 -tags browser,oidc -run TestSSO ./deploy/e2e/inbox

test-pages: deploy/e2e/inbox/axe/node_modules/.package-lock.json ## Check every page of the inbox with npm's axe-core, and at a phone's size; needs Node.js and Chromium
	@test -n "$(CHROMIUM)" || { echo "there is no Chromium on PATH; install one, or name it with CHROMIUM=/path/to/chrome" >&2; exit 1; }
	CHROMIUM="$(CHROMIUM)" go test -count=1 -timeout 30m -tags browser,axe -run TestEveryPage ./deploy/e2e/inbox

TYPESCRIPT = pkg/typescript/node_modules/.package-lock.json

test-packages: build $(TYPESCRIPT) ## Test the Python and TypeScript packages, and run the shared scenarios against them; needs Python and Node.js
	$(MAKE) -C pkg/python test
	cd pkg/typescript && COUNTERSIGN_BIN="$(CURDIR)/bin/countersign" npm test
	go test -count=1 -timeout 30m -tags packages ./deploy/e2e/conformance

test-examples: build examples/node_modules/.package-lock.json ## Type-check the examples and the inbox's script, and run the examples and real model clients; needs Node.js
	cd examples && npm run check && npm test
	go test -count=1 -tags clients ./deploy/e2e/clients

test-alerts: ## Check the alert rules with Prometheus's promtool, which must be on PATH
	promtool check rules deploy/alerts.yaml
	promtool test rules deploy/alerts_test.yaml

# The benchmark is outside the workspace, so that its peers' dependencies do not raise ours.
BENCH = GOWORK=off go -C deploy/bench

test-bench: ## Try the benchmark's workloads at a small size; needs Linux
	$(BENCH) test -count=1 .

bench: build ## Measure; needs Linux, and temporal, initdb, postgres and litellm on PATH; pass flags as ARGS="-only countersign/cycle"
	$(BENCH) build -o "$(CURDIR)/bin/" .
	exec bin/bench -countersign "$(CURDIR)/bin/countersign" -nats-server "$$(go -C deploy/e2e tool -n nats-server)" $(ARGS)

# The fault test bounds each of its waits, and runs for as long as it is asked to.
CHAOS = rm -rf .chaos && mkdir .chaos && go test -v -count=1 -timeout 0 -tags chaos -artifacts -outputdir .chaos ./deploy/e2e/chaos

chaos: ## Run the fault test, with its logs in .chaos; pass flags as ARGS="-on cluster -seed 7"
	$(CHAOS) -run TestPromisesHoldUnderFaults $(ARGS)

chaos-mutants: ## Break the product in fifteen ways, and fail unless the fault test notices
	$(CHAOS) -run TestTheChecksCatchABrokenProduct $(ARGS)

FUZZTIME ?= 10s

fuzz: ## Run each fuzz target for FUZZTIME; make test runs their seeds
	@grep -rHo --include='*_test.go' --exclude-dir='.?*' '^func Fuzz[A-Za-z0-9]*' . | while IFS=': ' read -r file _ target; do \
		echo "== $$target"; \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s || exit; \
	done

%/node_modules/.package-lock.json: %/package-lock.json
	@command -v npm >/dev/null || { echo "npm is not on PATH; install Node.js 20 or later" >&2; exit 1; }
	cd $* && npm ci --ignore-scripts

lint: $(TOOLS)/golangci-lint-$(GOLANGCI_LINT)/golangci-lint ## Run go vet and golangci-lint, on tests too
	go vet -tags $(TAGS) $(PACKAGES)
	$< run --build-tags $(TAGS) $(PACKAGES)
	cd deploy/bench && GOWORK=off "$(CURDIR)/$<" run

lint-scripts: $(TYPESCRIPT) deploy/eslint/node_modules/.package-lock.json ## Run Ruff, mypy, ESLint and tsc, and fail if the packages' generated files are out of date
	$(MAKE) -C pkg/python check
	cd pkg/typescript && npm run check
	deploy/eslint/node_modules/.bin/eslint --config deploy/eslint/eslint.config.js pkg/typescript/src pkg/typescript/test pkg/typescript/scripts \
		examples services/gateway/internal/inbox/static deploy/e2e/inbox/provider deploy/e2e/inbox/axe

generate: ## Write the OpenAPI and AsyncAPI files
	go generate ./contracts

generate-packages: generate $(TYPESCRIPT) ## Also write the types of the Python and TypeScript packages; needs Python and Node.js
	$(MAKE) -C pkg/python generate
	cd pkg/typescript && npm run generate

check-generated: ## Fail if those files are out of date
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	go build -o "$$fresh/generate" ./contracts/internal/generate && (cd "$$fresh" && ./generate) && \
	diff -u contracts/openapi.json "$$fresh/openapi.json" && diff -u contracts/asyncapi.json "$$fresh/asyncapi.json"

check-compat: $(TOOLS)/apidiff-$(APIDIFF)/apidiff check-generated ## Fail if a program written for a recorded release would break
	go run ./deploy/compat "$(CURDIR)/$<" check

record-release: $(TOOLS)/apidiff-$(APIDIFF)/apidiff ## Record what the git revision REV promises, for check-compat
	$(if $(REV),,$(error name the released commit, as in make record-release REV=HEAD))
	go run ./deploy/compat "$(CURDIR)/$<" record "$(REV)"

# Tools are built outside our modules, so that their dependencies do not raise ours.
$(TOOLS)/natscli-$(NATSCLI)/nats:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/nats-io/natscli/nats@$(NATSCLI)

$(TOOLS)/golangci-lint-$(GOLANGCI_LINT)/golangci-lint:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)

$(TOOLS)/apidiff-$(APIDIFF)/apidiff:
	GOBIN="$(CURDIR)/$(@D)" go install golang.org/x/exp/cmd/apidiff@$(APIDIFF)
