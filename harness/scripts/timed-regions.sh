#!/bin/sh
# timed-regions.sh CUBIN: for each kernel, counts the instructions from its barrier to its reading
# of the clock. The compiler may fold, move or add some, and a probe would then time the wrong thing.
set -eu
disassembler=$("$(dirname "$0")/disassembler.sh")
"$disassembler" --print-code "$1" | sed 's/^\.text\./.text. /' | c++filt -p | LC_ALL=C awk '
    /^\.text\./ { kernel = substr($0, 8); sub(/.*__/, "", kernel); is_timed = 0 }
    $1 !~ /^\/\*[0-9a-f]+\*\/$/ { next }
    /BAR\.SYNC/ { is_timed = 1; kinds = 0; split("", count); next }
    is_timed && /SR_CLOCKLO/ {
        for (i = 1; i <= kinds; i++)
            kernel = kernel (i > 1 ? ", " : " ") count[order[i]] " " order[i]
        print kernel
        is_timed = 0
    }
    is_timed {
        opcode = $2 ~ /^@/ ? $3 : $2
        sub(/;$/, "", opcode)
        if (!count[opcode]++)
            order[++kinds] = opcode
    }' | LC_ALL=C sort
