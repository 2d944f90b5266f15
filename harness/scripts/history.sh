#!/bin/sh
# history.sh RANGE: builds each commit for the CPU model and checks the cases that it touches.
# Commits that passed are remembered in build/history.passed, so a second call resumes.
set -eu
# shellcheck source=harness/scripts/clone.sh
. "$(dirname "$0")/clone.sh"

commits=$(git rev-list --reverse "$1" -- 2>/dev/null) || refuse "RANGE=$1 is not a range of commits; give one like HEAD~10..HEAD"
enter_clone build/history
passed=$source_tree/build/history.passed
log=$source_tree/build/history.log
touch "$passed"

# A change to what all cases share touches them all.
touched_cases() {
    changed=$(git show --name-only --format= HEAD)
    if echo "$changed" | grep -Eq '^(cases/common|harness/model|harness/check)/'; then
        changed=$(git ls-files cases)
    fi
    for name in $(echo "$changed" | sed -n 's|^cases/\([^/]*\)/.*|\1|p' | sort -u); do
        git ls-files "cases/$name/[0-9]*.cu" | sed -n "1s/.*/$name/p"
    done
}

verify() {
    [ -d harness/cli ] || { make test; return; } # before there was a program, the tests are all there is
    make cpu || return
    for name in $(touched_cases); do
        build/cpu/casebook check "$name" || return
    done
}

count=0
for commit in $commits; do
    count=$((count + 1))
    ! grep -qx "$commit" "$passed" || continue
    git checkout --quiet --force "$commit"
    if ! verify >"$log" 2>&1; then
        git log -1 --format="FAILED %h %s (see build/history.log)" >&2
        exit 1
    fi
    echo "$commit" >>"$passed"
    git log -1 --format='ok %h %s'
done
echo "All $count commits pass."
