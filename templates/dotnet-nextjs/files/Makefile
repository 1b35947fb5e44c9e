API_PORT ?= 5080
WEB_PORT ?= 3000

.PHONY: dev api web setup check

# Installs what is missing, and starts the API and the pages. Ctrl-C stops both.
dev: setup
	@$(MAKE) --no-print-directory -j2 api web

api:
	cd backend && dotnet run --project Api --disable-build-servers -- --urls http://127.0.0.1:$(API_PORT)

web:
	cd frontend && API_URL=http://127.0.0.1:$(API_PORT) npm run dev -- --port $(WEB_PORT)

setup: frontend/node_modules/.installed
	cd backend && dotnet restore --disable-build-servers

check: frontend/node_modules/.installed
	cd backend && dotnet run --project Api.Tests --disable-build-servers
	cd frontend && npm run build

frontend/node_modules/.installed: frontend/package.json $(wildcard frontend/package-lock.json)
	cd frontend && npm install
	touch $@
