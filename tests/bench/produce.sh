# shellcheck shell=bash
# What the scripts that record benchmark inputs share.

# produce FILE COMMAND...: run COMMAND, which writes partial.out, unless FILE is there.
produce() {
    local file=$1; shift
    [[ -e $file ]] && return
    echo "recording $file" >&2
    "$@" >/dev/null
    mv partial.out "$file"
}
record() { perf record -q -m 4096 -e cpu-clock -o partial.out "$@"; }
