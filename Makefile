# Files in mk/ add targets. One joins `make check` through CHECKS += target.

SERVER := services/server
TOOLS := $(CURDIR)/bin/tools
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS = -X example.com/bothy/services/server/internal/cli.version=$(VERSION)
CHECKS :=

export PATH := $(TOOLS):$(PATH)

.DEFAULT_GOAL := build
.PHONY: build test check

include $(wildcard mk/*.mk)

build: ## Build bin/bothy
	go build -buildvcs=false -ldflags '$(LDFLAGS)' -o bin/bothy ./$(SERVER)/cmd/bothy

test: ## Run the Go tests
	go test ./$(SERVER)/... ./tools/repocheck/...

check: $(CHECKS) test ## Run every check
