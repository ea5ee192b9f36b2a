.PHONY: lint-js test-miniwob bench-browser

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/decision-engine
JS_TOOLS := $(CACHE)/oxlint-1.100.0-typescript-5.9.3
MINIWOB := $(CACHE)/miniwob-1.1.0

$(JS_TOOLS)/node_modules:
	npm install --silent --ignore-scripts --no-save --prefix $(JS_TOOLS) oxlint@1.100.0 typescript@5.9.3

lint-js: $(JS_TOOLS)/node_modules
	$</.bin/oxlint --deny-warnings internal cmd
	$</.bin/tsc -p internal/browser/page/tsconfig.json

$(MINIWOB):
	python3 -m pip install --quiet --no-deps --target $@ miniwob==1.1.0

test-miniwob: $(MINIWOB) browser
	ENGINE_MINIWOB=$</miniwob/html go test -count=1 -run MiniWoB ./internal/browser

# PEERBENCH names the peer harness and PEER_ROOT the folder with its node_modules.
# With GITEA_URL set, the peers also meet on Gitea's pages.
bench-browser: build browser
	go test -run '^$$' -bench 'Read|LateResults|Memory' ./internal/browser
	@if [ -f "$(PEERBENCH)/drivers.mjs" ] && [ -d "$(or $(PEER_ROOT),$(PEERBENCH))/node_modules" ]; then \
		PEERBENCH="$(abspath $(PEERBENCH))" PEER_ROOT="$(abspath $(or $(PEER_ROOT),$(PEERBENCH)))" \
		ENGINE_BINARY=$(CURDIR)/bin/engine go test -p 1 -run '^$$' -bench BesidePeers -benchtime 15x ./internal/browser ./cmd/engine; \
	else echo "Skipping the peers: set PEERBENCH to their harness and PEER_ROOT to the folder with its node_modules."; fi
