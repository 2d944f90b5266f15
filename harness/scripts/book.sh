#!/bin/sh
# book.sh: renders the notes to offline HTML. build/book/ mirrors the tree, so links stay as they are.
set -eu
book=build/book
rm -rf $book
mkdir -p $book
cp --parents results/*/*.svg results/*/probes/*.svg $book
cp harness/scripts/book.css $book

# render SOURCE TITLE: Markdown on standard input becomes the page for SOURCE.
render() {
    root=$(dirname "$1" | sed 's|[^/][^/]*|..|g')/
    [ "$(dirname "$1")" != . ] || root=./
    mkdir -p "$book/$(dirname "$1")"
    { echo "[Casebook](${root}README.md) · [Contents](${root}notes/README.md)" && echo && cat; } |
        sed -E 's/\]\(([^):#]+\.(md|cu|cuh|c|h))(#[^)]*)?\)/](\1.html\3)/g' |
        pandoc --from gfm --standalone --metadata pagetitle="$2" --css "${root}book.css" -o "$book/$1.html"
}

listing() { echo "\`\`\`$1" && cat && echo '```'; }

# An attempt's page starts with its diff from its parent.
source_page() {
    echo "# ${1#cases/}"
    number=$(tr -d '\n' <"$1" | sed -n 's/.*ATTEMPT(.*\.parent = *\([0-9]*\).*/\1/p')
    if [ -n "$number" ]; then
        parent=$(echo "$(dirname "$1")/$(printf %02d "$number")"_*.cu)
        echo "## What changed from [${parent##*/}](${parent##*/})"
        diff -u "$parent" "$1" | tail -n +3 | listing diff
        echo "## The whole file"
    fi
    listing cpp <"$1"
}

pages="README.md results/README.md $(echo notes/*.md)"
for page in $pages; do
    title=$(sed -n '/^# /{s/^# //p;q;}' "$page")
    # shellcheck disable=SC2094 # it writes under build/
    render "$page" "$title" <"$page"
done
# shellcheck disable=SC2086 # a list of words
for source in $(grep -ohE '(cases|harness)/[A-Za-z0-9_/]+\.(cuh|cu|c|h)\)' $pages | tr -d ')' | sort -u); do
    source_page "$source" | render "$source" "${source#cases/}"
done
cp $book/README.md.html $book/index.html
echo "wrote $book/index.html"
