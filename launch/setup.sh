#!/bin/sh
# Installs this checkout, with JAX for TPU, into a virtual environment: on a TPU VM, or in the image.
# Usage: launch/setup.sh [FOLDER]
set -eu
venv="${1:-$HOME/emotts-venv}"
checkout="$(cd "$(dirname "$0")/.." && pwd)"

# A TPU VM's own Python is too old; uv fetches another if it must.
tools="$(mktemp -d)"
trap 'rm -rf "$tools"' EXIT
python3 -m pip install --quiet --no-cache-dir --target "$tools" uv
"$tools/bin/uv" venv --allow-existing --python 3.12 "$venv"
"$tools/bin/uv" pip install --no-cache --compile-bytecode --python "$venv" \
  --constraint "$checkout/constraints.txt" "${checkout}[gcs]" "jax[tpu]"
echo "Activate it with: . $venv/bin/activate"
