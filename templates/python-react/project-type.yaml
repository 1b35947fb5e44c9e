# FastAPI and SQLAlchemy on SQLite, with React and Vite.
schema_version: 2
include:
  frontend/src: ../react-ui
names:
  json: snake
  code: snake
  reserved: >-
    and as assert async await break class continue def del elif else except finally for from global
    if import in is lambda nonlocal not or pass raise return try while with yield
    bool float int list str dt sa database shapes association_proxy mapped_column relationship
    metadata registry Decimal False Mapped None True
    construct copy dict json schema schema_json validate from_orm parse_obj parse_raw parse_file
    update_forward_refs model_config model_fields model_fields_set model_extra model_copy model_dump
    model_construct model_validate model_rebuild

requires:
  - name: Python 3.10 or later, with venv
    run: python3 -c "import ensurepip, sys; sys.exit(sys.version_info < (3, 10))"
    install: Get it from python.org, or on Debian with `apt-get install python3 python3-venv`.
  - name: npm
    run: npm --version
    install: It comes with Node.js, from nodejs.org.

# Your own may name a database that matters.
env:
  DATABASE_URL: sqlite:///build.db

build:
  - name: pip
    dir: backend
    run: python3 -I -m venv --clear .venv && .venv/bin/python -I -m pip install -r requirements-dev.txt
    fallback: >-
      python3 -I -m venv --clear --without-pip --system-site-packages .venv &&
      .venv/bin/python -I -m pip install --no-index -r requirements-dev.txt
    advice: >-
      Without PyPI, a python3 on your PATH that already has the packages will do, such as
      conda-forge's with fastapi, uvicorn, sqlalchemy, alembic, httpx, pytest and flake8.
    installs: [backend/requirements*.txt]
    errors: pip
  - name: flake8
    dir: backend
    run: .venv/bin/python -I -m flake8
    errors: flake8
  - name: pytest
    dir: backend
    run: .venv/bin/python -I -m pytest --quiet --tb=short
    expect: " passed"
    errors: pytest
  - name: npm
    dir: frontend
    run: npm install --include=dev --ignore-scripts --no-audit --no-fund --prefer-offline
    installs: [frontend/package.json]
    reads: [~/.npmrc]
    errors: npm
  - name: eslint
    dir: frontend
    run: node_modules/.bin/eslint --max-warnings 0 --cache --cache-strategy content --cache-location node_modules/.cache/eslint
    errors: eslint
  - name: tsc
    dir: frontend
    run: node_modules/.bin/tsc --pretty false
    errors: tsc

output: [.venv, node_modules, __pycache__, .pytest_cache, frontend/dist, "*.db", "*.db-*"]
samples: [backend/tests/samples.py]
protected: [/Makefile, /.drover, /.github, .flake8, setup.cfg, tox.ini, pytest.ini, .pytest.ini, pytest.toml, .pytest.toml, conftest.py, eslint.config.*, eslint-suppressions.json, tsconfig*.json, package-lock.json, npm-shrinkwrap.json]
show:
  - README.md
  - backend/app/core/resource.py
  - backend/app/core/problems.py
  - backend/app/core/shapes.py
  - frontend/src/ui/model.ts
  - frontend/src/ui/index.ts
  - backend/app/models.py
  - backend/app/resources/**
  - frontend/src/resources/**
  - backend/tests/conftest.py
  - backend/tests/samples.py
  - frontend/src/App.tsx
  - frontend/src/ui/api.ts
  - backend/requirements.txt
  - backend/migrations/versions/**
  - backend/tests/**
guidance: |
  Follow "Changing it" in README.md. An entity's rules are hooks on its class in
  backend/app/resources, and its actions are methods marked `@action`. Each request is one
  transaction, so never commit. Give each action a button in frontend/src/resources, and build any
  other UI from what frontend/src/ui/index.ts exports. Leave backend/app/core and frontend/src/ui
  alone. No database exists yet, so if you change models.py, change the first migration to match.
  backend/tests/samples.py makes the records that the tests use. Fit it to your rules.
