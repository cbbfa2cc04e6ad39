#!/bin/bash
# make.sh PROFLENS: how the version 1 snapshots were made. It leaves new ones in /tmp/demo-snapshot.
# Never replace the committed files: they prove that old snapshots still open.
set -eu
proflens=$(realpath "$1")
mkdir -p /tmp/demo-snapshot
cp "$(dirname "$0")/demo.cpp" /tmp/demo-snapshot
cd /tmp/demo-snapshot
g++ -O1 -g -fno-omit-frame-pointer -momit-leaf-frame-pointer -nostdlib -static -ffile-prefix-map="$PWD"=. demo.cpp -o demo

perf record -q -N -e cpu-clock:u -c 1000000 -g --sample-cpu -o perf.data ./demo
"$proflens" convert perf.data --to snapshot -o perf-v1.snapshot
perf report -i perf.data --stdio --no-children -g none -n --sort symbol

valgrind -q --tool=callgrind --separate-recs=1 --callgrind-out-file=callgrind.out ./demo
"$proflens" convert callgrind.out --to snapshot -o callgrind-v1.snapshot
callgrind_annotate --auto=no callgrind.out
