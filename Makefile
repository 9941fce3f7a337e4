COMMIT  := $(shell git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null)
VERSION ?= 0.0.0+git$(shell TZ=UTC git log -1 --format=%cd --date=format-local:%Y%m%d%H%M%S 2>/dev/null)
STAMP   := -X main.commit=$(COMMIT)

PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
BINARIES  := $(PLATFORMS:%=dist/seckill-%)
DEBS      := $(patsubst linux-%,deb-%,$(filter linux-%,$(PLATFORMS)))

# A tool's folder carries its version, so that a new version is installed anew.
LINT_VERSION := v2.15.0
NFPM_VERSION := v2.48.0
LINT := .tools/$(LINT_VERSION)/golangci-lint
NFPM := .tools/$(NFPM_VERSION)/nfpm

.PHONY: help run build test lint soak test-matrix bench dist run-programs test-programs $(BINARIES) $(DEBS)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

run: run-programs build ## Run a demo sale on local stores in ./data
	@exec bin/seckill serve --demo

build: ## Build bin/seckill
	go build -ldflags '$(STAMP)' -o bin/seckill ./cmd/seckill

# Each package starts servers of its own: more than two at once starve a small machine.
test: test-programs ## Run every test with -race, on real servers
	go test -race -p 2 -timeout 15m ./...

lint: $(LINT) ## Check the code, and which package imports which
	$(LINT) run

soak: test-programs ## Sell through a long run of seeded random faults
	go test -tags soak -count 1 -timeout 2h -v ./internal/suite/soak

test-matrix: test-programs ## Run the tests on each supported server version
	.ci/matrix

bench: test-programs ## Run the benchmarks; BENCH=Refusals picks some
	go test -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 1h ./internal/suite/bench

dist: $(BINARIES) $(DEBS) ## Build static binaries and .deb packages in dist/

$(BINARIES): dist/seckill-%:
	CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) \
		go build -trimpath -ldflags '-s -w $(STAMP)' -o $@ ./cmd/seckill

$(DEBS): deb-%: dist/seckill-linux-% $(NFPM)
	ARCH=$* VERSION=$(VERSION) $(NFPM) package --config .ci/deb/nfpm.yaml --packager deb --target dist/

run-programs:
	@.ci/install redis mariadb

test-programs:
	@.ci/install redis mariadb nats chromium cjk-font curl jq openssl cc

$(LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(NFPM):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)
