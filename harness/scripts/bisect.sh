#!/bin/sh
# bisect.sh GOOD BAD SELECTOR SHAPE MIN_RATIO cpu|gpu: finds the commit that broke an attempt or,
# on a GPU, slowed it. It looks at both ends first, to learn which of the two it is.
set -eu
scripts=$(realpath "$(dirname "$0")")
# shellcheck source=harness/scripts/clone.sh
. "$scripts/clone.sh"

if [ -z "$1" ] || [ -z "$3" ]; then refuse "give the last good commit and an attempt, as in: make bisect GOOD=HEAD~20 A=gemm/final"; fi
case $3 in */?*) ;; *) refuse "A=$3 is not one attempt; give one like A=gemm/final" ;; esac
case $6 in cpu | gpu) ;; *) refuse "ON=$6 is not a platform; give cpu or gpu" ;; esac
[ -z "$5" ] || [ "$6" = gpu ] || refuse "MIN_RATIO needs a GPU; leave it out to bisect for correctness"
[ -z "$5" ] || echo "$5" | grep -Eqx '[0-9]*\.?[0-9]+' || refuse "MIN_RATIO=$5 is not a number; give one like 0.95"
good=$(commit_of "$1")
bad=$(commit_of "$2")
git merge-base --is-ancestor "$good" "$bad" || refuse "$1 is not an ancestor of $2; swap them, or choose another"
export SELECTOR="$3" SHAPE="$4" PLATFORM="$6" THRESHOLD="$5"

enter_clone build/bisect
git bisect reset "$bad" >/dev/null 2>&1 || true
step=$scripts/bisect-step.sh

# at COMMIT MODE: sets $status and $output.
at() {
    git checkout --quiet --force "$1"
    status=0
    output=$("$step" "$2") || status=$?
    [ $status != 125 ] || refuse "$(git rev-parse --short "$1") cannot be tested ($output); choose another end"
}

at "$good" check
[ $status = 0 ] || refuse "$SELECTOR already fails at $1; choose an older GOOD="
at "$bad" check
mode=check
if [ $status = 0 ]; then
    [ "$PLATFORM" = gpu ] || refuse "$SELECTOR is as recorded at both ends, and speed needs a GPU; try another SHAPE="
    mode=judge
    at "$bad" measure
    slow=$output
    at "$good" measure
    echo "ratio, low, high: $output at $1; $slow at $2"
    THRESHOLD=$(echo "$output $slow" | LC_ALL=C awk -v given="$THRESHOLD" '
        given != "" { if ($1 >= given + 0 && $4 < given + 0) print given; exit }
        $2 > $6 { print sqrt($1 * $4) }')
    [ -n "$THRESHOLD" ] || refuse "the ends are ${5:+on the same side of $5, or }within noise or no slower; there is nothing to find"
    echo "Looking for the first commit with a ratio under $THRESHOLD"
fi

git bisect start "$bad" "$good" >/dev/null
git bisect run "$step" $mode | grep -E '^[0-9a-f]+ [a-z]+:' || true
if git bisect log | grep '^# first bad commit' >/dev/null; then
    git log -1 --format='The first bad commit is %h: %s' refs/bisect/bad
else
    echo "No commit is blamed, because some could not be tested. It is one of:"
    git bisect log | sed -n 's/^# possible first bad commit: \[\(.\{12\}\)[0-9a-f]*\]/  \1/p'
    exit 1
fi
