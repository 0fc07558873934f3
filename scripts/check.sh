#!/usr/bin/env bash
# Sets up, then runs ruff, mypy and the tests. Options are passed on to pytest.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
ruff check .
ruff format --check .
mypy
python -m pytest "$@"
