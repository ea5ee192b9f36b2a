.PHONY: test-playwright bench-replay

PLAYWRIGHT := $(CACHE)/playwright-test-1.66.1

$(PLAYWRIGHT)/node_modules:
	npm install --silent --ignore-scripts --no-save --prefix $(PLAYWRIGHT) @playwright/test@1.66.1

# Both need Node.js, npm and gitea. Playwright drives the system's browser, and downloads none.
test-playwright: $(PLAYWRIGHT)/node_modules browser
	PLAYWRIGHT_MODULES=$< scripts/with-gitea go test -count=1 -run '^TestPlaywright' .

bench-replay: $(PLAYWRIGHT)/node_modules build browser
	PLAYWRIGHT_MODULES=$< ENGINE_BINARY=$(CURDIR)/bin/engine scripts/with-gitea go test -run '^$$' -bench ReplayBesidePlaywright -benchtime 9x .
