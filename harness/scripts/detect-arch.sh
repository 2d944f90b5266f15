#!/bin/sh
# Prints the first GPU's architecture, such as sm_86, or nothing if there is no GPU.
nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -n '1s/^\([0-9][0-9]*\)\.\([0-9]\)$/sm_\1\2/p' | sed 's/^sm_90$/sm_90a/'
