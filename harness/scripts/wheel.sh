#!/bin/sh
# wheel.sh NAME==VERSION FILE: unpacks one of NVIDIA's wheels under build/wheels/, unless FILE, a
# path inside it, is already there.
set -eu
[ ! -e "build/wheels/nvidia/cu13/$2" ] || exit 0

"$(dirname "$0")/install.sh" pip
echo "Fetching $1 into build/wheels" >&2
mkdir -p build/wheels
unpacked=$(mktemp -d build/wheel-XXXXXX)
trap 'rm -rf "$unpacked"' EXIT
if ! python3 -m pip install --quiet --no-deps --no-compile --target "$unpacked" "$1" 2>"$unpacked.log"; then
    echo "Could not fetch it (see $unpacked.log). Run: python3 -m pip install --target build/wheels $1" >&2
    exit 1
fi
rm "$unpacked.log"
cp -R "$unpacked/nvidia" build/wheels/
