#!/bin/bash
# diff_checks.sh PROFLENS: records a program with perf, five runs a side, and counts how often `diff` judges it rightly.
set -euo pipefail
proflens=$(realpath "$1")
source=$(realpath "$(dirname "$0")/twelve_functions.c")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

build() {
  mkdir "$1"
  cp "$source" "$1"
  (cd "$1" && gcc -O2 -g -fno-omit-frame-pointer -falign-loops=32 "${@:2}" twelve_functions.c -o "$1")
}
build base
build same
build one -DONE=130 -DAS_CLONE
build all -DALL=150

# Prints "name self-verdict inclusive-verdict" for each function.
verdicts() {
  "$proflens" diff --before base-?.data --after "$1"-?.data --format csv 2>/dev/null |
    awk -F, 'NR > 1 { print $1, $(NF - 9), $(NF - 2) }'
}

quiet=0 found=0 everywhere=0
for trial in $(seq 20); do
  programs=(base same)
  if ((trial <= 10)); then programs+=(one all); fi
  for run in 1 2 3 4 5; do
    for program in "${programs[@]}"; do
      perf record -q -N --no-bpf-event -F 9999 -g -o "$program-$run.data" "$program/$program" $((trial % 2 ? 20 : 1))
    done
  done
  if [[ $(verdicts same | grep -cv 'noise noise$') == 0 ]]; then quiet=$((quiet + 1)); fi
  if ((trial > 10)); then continue; fi
  if [[ $(verdicts one) == "f7 worse"* ]]; then found=$((found + 1)); fi
  if [[ $(verdicts all | grep -cE '^f[0-9]+ worse') == 12 &&
    $("$proflens" diff --before base-?.data --after all-?.data 2>/dev/null | grep '^Total:') == *worse ]]; then
    everywhere=$((everywhere + 1))
  fi
done
echo "Unchanged, and no function flagged: $quiet of 20"
echo "One function 30% slower, renamed and moved, and listed first as worse: $found of 10"
echo "All 50% slower, and all twelve and the total worse: $everywhere of 10"
