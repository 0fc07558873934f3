#!/usr/bin/env bash
# Sets up, then runs the workflow. Options such as --vars.corpus conll2003 are passed on.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
python -m spacy project run all . "$@"
