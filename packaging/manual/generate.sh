#!/bin/sh
# generate.sh VERSION SUMMARY PROGRAM [VIEWER]: writes the man page and the completions into the working folder.
set -eu
here=$(dirname "$0")
version=$1
summary=$2
shift 2

for program; do "$program" --help-table; done >options.tsv
generate() {
    awk -v version="$version" -v summary="$summary" -f "$here/table.awk" -f "$here/$1.awk" options.tsv >"$2"
}
generate man proflens.1
generate bash proflens.bash
generate zsh _proflens
generate fish proflens.fish
