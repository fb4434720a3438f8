#!/usr/bin/env bash
# Gradescope runs this once, to build its image. It installs the wheel that is zipped beside it.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"

if ! python3 -m pip --version >/dev/null 2>&1; then
  apt-get update && apt-get install -y python3-pip
fi
# The image's own Python may be too old for minibpe. Then uv fetches a newer one.
python3 -m pip install --quiet --target uv uv
uv/bin/uv venv --quiet --python ">=3.11" env
uv/bin/uv pip install --quiet --python env source/minibpe-*.whl
