#!/bin/sh
# bisect-step.sh check|measure|judge: builds and tests the commit that is checked out, for bisect.sh.
# Exits as `git bisect run` wants: 0 good, 1 bad, 125 cannot be tested.
set -u
export LC_ALL=C
program=build/$PLATFORM/casebook
DRIFT=0.005 # between two runs, beyond each one's own interval
MOST_RUNS=5

conclude() {
    echo "$(git rev-parse --short HEAD) $2"
    exit "$1"
}

# Prints the ratio and its interval. Of a suite's shapes, it is their geometric mean.
measure() {
    rm -rf build/rows
    # shellcheck disable=SC2086 # SHAPE is several words
    "$program" bench "$SELECTOR" $SHAPE --out build/rows >>build/step.log 2>&1 || return
    awk -F, -v drift=$DRIFT '
        FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        $column["ratio"] > 0 {
            rows++; mean += log($column["ratio"]); low += log($column["ratio_low"]); high += log($column["ratio_high"])
        }
        END { if (!rows) exit 1; print exp(mean / rows), exp(low / rows) * (1 - drift), exp(high / rows) * (1 + drift) }
    ' build/rows/*.csv
}

mkdir -p build
make "$PLATFORM" >build/step.log 2>&1 || conclude 125 "skipped: it does not build"

if [ "$1" = check ]; then
    # shellcheck disable=SC2086
    "$program" check "$SELECTOR" $SHAPE >>build/step.log 2>&1
    case $? in
    0) conclude 0 "good: as recorded" ;;
    1) conclude 1 "bad: $(grep -m 1 UNEXPECTED build/step.log | tr -s ' ')" ;;
    *) conclude 125 "skipped: $(tail -n 1 build/step.log)" ;;
    esac
fi

ratios=
for _ in $(seq $MOST_RUNS); do
    found=$(measure) || conclude 125 "skipped: it has no ratio"
    [ "$1" = judge ] || { echo "$found" && exit 0; }
    ratios="$ratios${found%% *} "
    # A first run that is clear of the threshold settles it. Otherwise the median of them all does.
    [ "$ratios" = "${found%% *} " ] && echo "$found" | awk -v at="$THRESHOLD" '{ exit !(at < $2 || at > $3) }' && break
done
median=$(echo "$ratios" | xargs -n 1 | sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }')
awk -v ratio="$median" -v at="$THRESHOLD" 'BEGIN { exit !(ratio >= at) }' && conclude 0 "good: $ratios"
conclude 1 "bad: $ratios"
