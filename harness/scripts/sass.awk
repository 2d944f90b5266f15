# Tabulates one or two files from sass.sh: a table for each kernel, a column for each file.

function kernel_named(name) {
    if (!((side, name) in place)) {
        place[side, name] = ++kernels[side]
        named[side, kernels[side]] = name
    }
    return name
}

function number_before(words) {
    if (!match($0, "[0-9]+ " words))
        return 0
    return substr($0, RSTART, RLENGTH) + 0
}

function line(title, key,    a, b) {
    a = count[1, left, key] + 0
    b = count[2, right, key] + 0
    if (side == 1)
        printf "  %-24s %8d\n", title, a
    else
        printf "  %-24s %8d %8d %8s\n", title, a, b, a == b ? "" : sprintf("%+d", b - a)
}

function weight(opcode) {
    return count[1, left, opcode] + count[2, right, opcode]
}

function table(    i, opcode, best, shown) {
    printf "\n%s%s\n", left, side == 2 && left != right ? (left && right ? "  |  " : "") right : ""
    if (side == 2)
        printf "  %-24s %8s %8s %8s\n", "", "A", "B", "change"
    for (i = 1; i <= resources; i++)
        line(resource[i], resource[i])
    do { # the opcodes, commonest first
        best = ""
        for (opcode in opcodes)
            if (!(opcode in shown) && weight(opcode) > 0 && (best == "" || weight(opcode) > weight(best) ||
                                                             (weight(opcode) == weight(best) && opcode < best)))
                best = opcode
        shown[best]
        if (best != "")
            line("  " best, best)
    } while (best != "")
    printf "%s%s", remarks[1, left], remarks[2, right]
}

BEGIN { resources = split("registers,static shared bytes,stack bytes,spill store bytes,spill load bytes,instructions", resource, ",") }

/^#label / { side++; printf "%s%s, sm_%s\n", ARGC == 2 ? "" : side == 1 ? "A: " : "B: ", substr($0, 8), sm }
/Compiling entry function/ { split($0, quoted, "'"); kernel = kernel_named(quoted[2]) }
/\(C75[0-9][0-9]\)/ {
    split($0, quoted, "'")
    match($0, /\(C75.* function/)
    remarks[side, quoted[2]] = remarks[side, quoted[2]] "  " (side == 1 ? "A " : "B ") substr($0, RSTART, RLENGTH) "\n"
}
/bytes stack frame/ {
    count[side, kernel, "stack bytes"] += number_before("bytes stack")
    count[side, kernel, "spill store bytes"] += number_before("bytes spill stores")
    count[side, kernel, "spill load bytes"] += number_before("bytes spill loads")
}
/Used [0-9]+ registers/ {
    count[side, kernel, "registers"] = number_before("registers")
    count[side, kernel, "static shared bytes"] = number_before("bytes smem")
}
/^\.text\./ { kernel = substr($0, 8, length($0) - 8) }
/^[ \t]*\/\*[0-9a-f]+\*\// {
    opcode = $2 ~ /^@/ ? $3 : $2
    sub(/[.;].*/, "", opcode)
    if (opcode != "NOP") {
        opcodes[opcode]
        count[side, kernel, opcode]++
        count[side, kernel, "instructions"]++
    }
}

END {
    lone = kernels[1] == 1 && kernels[2] == 1 # two attempts' kernels pair up whatever their names
    for (k = 1; k <= kernels[1]; k++) {
        left = named[1, k]
        right = lone ? named[2, 1] : (2, left) in place ? left : ""
        table()
    }
    for (k = 1; k <= kernels[2] && !lone; k++) {
        left = ""
        right = named[2, k]
        if (!((1, right) in place))
            table()
    }
}
