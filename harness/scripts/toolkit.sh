#!/bin/sh
# toolkit.sh NVCC OWN: makes sure that NVCC exists. If it is OWN, the path of our private toolkit,
# that is unpacked from NVIDIA's wheels, which needs no root.
set -eu

"$1" --version >/dev/null 2>&1 && exit 0
if [ "$1" != "$2" ]; then
    echo "NVCC=$1 does not run. Correct it, or give NVCC=$2 to have a toolkit fetched." >&2
    exit 2
fi

wheels="nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88"
wheels="$wheels nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 nvidia-cublas==13.1.0.3"
fetch="python3 -m pip install --quiet --no-deps --no-compile --target"

"$(dirname "$0")/install.sh" pip
echo "No nvcc found: fetching CUDA 13.0 (about 550 MB) into build/toolkit" >&2
rm -rf build/toolkit build/toolkit.partial
# shellcheck disable=SC2086 # both are lists of words
if ! $fetch build/toolkit.partial $wheels; then
    echo "Could not fetch the toolkit. Give NVCC=PATH, or run: $fetch build/toolkit $wheels" >&2
    exit 1
fi
mv build/toolkit.partial build/toolkit
