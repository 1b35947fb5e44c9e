setup: make setup
check: make check
