#!/usr/bin/env bash
# install-test.sh BUILD [CMAKE-OPTION...]: installs to a scratch prefix, and uses what was installed as a user would.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
build=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect PATTERN COMMAND...
expect() {
    local printed
    printed=$("${@:2}")
    grep -qE -- "$1" <<<"$printed" || { printf '%s\nprinted no %s, but:\n%s\n' "${*:2}" "$1" "$printed" && exit 1; }
}

# The prefix is moved, since nothing in it may depend on where it was installed.
cmake --install "$build" --prefix "$scratch/staged" >/dev/null
mv staged prefix
share=$scratch/prefix/share
demo=$root/testdata/demo/perf.data

echo "The example"
cmake --log-level=WARNING -S "$root/examples/hottest" -B example -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" "$@"
cmake --build example
# 90 of the recording's 181 samples.
example/hottest "$demo" >ranking.txt
expect '^49.72%.sort_values$' head -n 1 ranking.txt

echo "The public headers"
(cd prefix/include && find proflens -name '*.h' -printf '#include <%p>\n') >headers.cpp
c++ -std=c++20 -fsyntax-only -I prefix/include headers.cpp

echo "The man page"
groff -man -Tascii -ww -P-cbou -rLL=200n "$share/man/man1/proflens.1" >page.txt 2>warnings.txt
[[ ! -s warnings.txt ]] || { cat warnings.txt && exit 1; }
for command in $(prefix/bin/proflens --help-table | awk '$1 == "command" && NR > 1 { print $2 }'); do
    [[ $command != view || -e prefix/bin/proflens-gui ]] || continue
    for option in $(prefix/bin/proflens "$command" --help | grep -oP '^ +(-\w, ?)?\K--[a-z-]+'); do
        grep -qF -- "$option" page.txt || { echo "The man page lacks $option of $command." && exit 1; }
    done
done

echo "Completion in bash"
# shellcheck disable=SC2016 # The inner shell expands these.
complete_line() {
    bash -c 'source /usr/share/bash-completion/bash_completion; source "$1/bash-completion/completions/proflens"
        COMP_LINE=$2 COMP_POINT=${#2}; read -ra COMP_WORDS <<<"$2"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _proflens proflens; echo "${COMPREPLY[*]}"' - "$share" "$1"
}
expect '^convert$' complete_line 'proflens conv'
expect '^--keep-cycles$' complete_line 'proflens convert --kee'
expect '^speedscope svg snapshot$' complete_line 'proflens convert --to s'
