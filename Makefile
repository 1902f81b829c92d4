# `make help` lists the targets. Files in mk/ add more, and join `make check`
# and `make generate` through CHECKS += target and GENERATE += target.

SERVER := services/server
TOOLS := $(CURDIR)/bin/tools
MODULES := $(SERVER) tools/repocheck
PACKAGES := $(MODULES:%=./%/...)
PREFIX ?= /usr/local
MIN_COVERAGE := 80
VERSION ?= $(shell tools/version.sh)
LDFLAGS = -X example.com/bothy/services/server/internal/cli.version=$(VERSION)
CHECKS := repocheck check-tidy check-generated lint
GENERATE := generate-go
# check-fast lints what differs from this commit.
BASE ?= main
# The pure rules, and the suites of the paths that every feature shares. Go skips those that no change reaches.
FAST_TESTS := ./tools/repocheck ./$(SERVER)/internal/kernel/... ./$(SERVER)/internal/platform/config \
	$(patsubst %,./%/...,$(wildcard $(SERVER)/internal/modules/*/domain)) \
	$(addprefix ./$(SERVER)/test/,inbox messages platform runs sync)

.DEFAULT_GOAL := build
.PHONY: help build run install dist test check check-fast generate setup-run setup-check go-tools \
	generate-go repocheck check-tidy check-generated lint lint-changed web-types check-tests
# The checks share two things that cannot be shared at once: apt and the cores.
.NOTPARALLEL:

export PATH := $(TOOLS):$(PATH)

include $(wildcard mk/*.mk)

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sort | awk -F ':.*## ' '{ printf "  make %-16s %s\n", $$1, $$2 }'

build: ## Build bin/bothy; needs only Go
	go build -buildvcs=false -ldflags '$(LDFLAGS)' -o bin/bothy ./$(SERVER)/cmd/bothy

run: setup-run build ## Install what is missing, build and start the demo
	bin/bothy demo

install: setup-run build ## Install bothy into PREFIX/bin, with sudo if needed
	@tools/install.sh bin/bothy '$(DESTDIR)$(PREFIX)/bin'

dist: ## Build the archives and Debian packages into dist/ (TARGETS=linux/amd64 for one)
	tools/dist.sh '$(VERSION)' '$(LDFLAGS)' $(TARGETS)

test: ## Run the Go tests without the race detector
	go test $(PACKAGES)

check: setup-check $(CHECKS) check-tests ## Install what is missing and run every check
	@echo "All checks passed."

check-fast: repocheck lint-changed web-types web-unit ## Run the checks that catch most mistakes, in two minutes
	go test $(FAST_TESTS)
	@echo "The fast checks passed. Run make check before the change lands."

generate: $(GENERATE) ## Regenerate code and docs from their sources

setup-run:
	@tools/setup.sh run

setup-check:
	@tools/setup.sh check

go-tools:
	@tools/go-tools.sh '$(TOOLS)'

generate-go: go-tools
	tools/generate.sh

repocheck: ## Check module boundaries, queries, migrations and text
	go run ./tools/repocheck

check-tidy:
	for module in $(MODULES) tools; do GOWORK=off go -C $$module mod tidy -diff || exit 1; done

check-generated: go-tools
	tools/generate.sh --check

lint: go-tools ## Run golangci-lint
	'$(TOOLS)/golangci-lint' run $(PACKAGES)

lint-changed: go-tools
	tools/lint-changed.sh '$(BASE)'

web-types: $(WEB_MODULES)
	$(IN_WEB) npx tsc --noEmit --incremental --tsBuildInfoFile node_modules/.tsbuildinfo

check-tests: sdk-deps
	tools/test-with-coverage.sh $(MIN_COVERAGE) $(PACKAGES)
