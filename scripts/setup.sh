# Sourced by the other scripts: goes to the repository's root and activates .venv,
# which it first makes or updates if the requirements have changed.
cd "$(dirname "${BASH_SOURCE[0]}")/.."
[ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
source .venv/bin/activate
requirements=$(cat setup.cfg pyproject.toml scripts/setup.sh | cksum)
if [ "$(cat .venv/requirements.cksum 2>/dev/null)" != "$requirements" ]; then
    echo "Installing into .venv"
    python -m pip install --quiet torch==2.13.0
    # Setuptools builds the workflow's wheel, and can do so alone from 70.1 on.
    python -m pip install --quiet --editable ".[dev,transformers]" "setuptools>=70.1"
    echo "$requirements" >.venv/requirements.cksum
fi
