#!/usr/bin/env bash
# On a machine with an NVIDIA GPU: sets up, runs the GPU tests, and times the lattice's kernels.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
cuda=$(python -c 'import torch; print(torch.version.cuda.split(".")[0] if torch.cuda.is_available() else "")')
if [ -z "$cuda" ]; then
    echo "Torch finds no CUDA device. Check nvidia-smi, and that .venv has a CUDA build of torch." >&2
    exit 1
fi
python -m pip install --quiet "cupy-cuda${cuda}x" --editable ".[benchmark]"
python -m pytest -m gpu
python -m project.benchmarks.lattice --device cuda
