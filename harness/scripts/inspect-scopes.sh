#!/bin/sh
# inspect-scopes.sh PTX: in code whose flags cross GPUs, every strong access must have system scope.
set -eu
if grep -E '\b(atom|red|fence|membar)\.|\.(relaxed|acquire|release|acq_rel|volatile)\b' "$1" |
    grep -Ev '\.sys\b|atom\.global\.add\.u32'; then # flags have 64 bits; a rank's tickets are its own
    echo "$1: these do not have system scope" >&2
    exit 1
fi
for needed in st.release.sys ld.acquire.sys st.relaxed.sys ld.relaxed.sys; do
    grep -qF $needed "$1" || { echo "$1: there is no $needed" >&2 && exit 1; }
done
