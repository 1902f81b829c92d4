# The bridges are tested against the official TypeScript SDKs of ACP and MCP.

SDK := $(SERVER)/test/clients/sdk
CHECKS += sdk-lint

.PHONY: sdk-deps sdk-lint

sdk-deps: $(SDK)/node_modules/.package-lock.json ## Install the SDKs that the bridges are tested against

$(SDK)/node_modules/.package-lock.json: $(SDK)/package-lock.json
	services/web/setup.sh node
	cd $(SDK) && npm ci --ignore-scripts --no-audit --no-fund

sdk-lint: sdk-deps ## Check the types and the format of the scripts on those SDKs
	cd $(SDK) && npm run --silent lint

test check-tests: sdk-deps
