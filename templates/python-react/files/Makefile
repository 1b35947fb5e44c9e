API_PORT ?= 8000
WEB_PORT ?= 5173
PYTHON = .venv/bin/python

.PHONY: dev api web setup check migration

# Installs what is missing, and starts the API and the pages. Ctrl-C stops both.
dev: setup
	@$(MAKE) --no-print-directory -j2 api web

api:
	cd backend && $(PYTHON) -m uvicorn app.main:app --reload --reload-dir app --port $(API_PORT)

web:
	cd frontend && API_URL=http://127.0.0.1:$(API_PORT) npm run dev -- --port $(WEB_PORT)

setup: backend/.venv/installed frontend/node_modules/.installed

check: setup
	cd backend && $(PYTHON) -m flake8 && $(PYTHON) -m pytest
	cd frontend && npm run check

# Writes a migration for what has changed in backend/app/models.py.
migration: backend/.venv/installed
	cd backend && $(PYTHON) -m alembic upgrade head && $(PYTHON) -m alembic revision --autogenerate -m "$(or $(NAME),change the tables)"

backend/.venv/installed: backend/requirements.txt backend/requirements-dev.txt
	cd backend && python3 -m venv $(VENV_FLAGS) .venv && $(PYTHON) -m pip install -r requirements-dev.txt
	touch $@

frontend/node_modules/.installed: frontend/package.json $(wildcard frontend/package-lock.json)
	cd frontend && npm install
	touch $@
