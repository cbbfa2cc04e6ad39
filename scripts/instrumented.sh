# shellcheck shell=bash
# The trees that scripts/sanitize, scripts/fuzz and scripts/coverage share. Sourced by them.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

export ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-19 TSAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-19

# build_instrumented address|thread TARGET...: builds in build-address/ or build-thread/, and sets $build.
build_instrumented() {
    local flags='-O1 -gline-tables-only -fno-omit-frame-pointer' linking=-fuse-ld=lld-19 options=()
    case $1 in
        # One tree takes minutes to build, so this one also serves fuzzing and coverage.
        address)
            flags+=' -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link -fno-sanitize-recover=all'
            flags+=' -D_GLIBCXX_ASSERTIONS -fprofile-instr-generate -fcoverage-mapping'
            options=(-DPROFLENS_FUZZERS=ON -DPROFLENS_GUI=ON)
            ;;
        # Qt is not built for TSan, which would take its own locks for races.
        thread)
            flags+=' -fsanitize=thread'
            # The CLI has its own operator new. TSan's comes first, and is the one used.
            linking+=' -Wl,--allow-multiple-definition'
            options=(-DPROFLENS_GUI=OFF)
            ;;
        *) echo "There is no sanitizer '$1': give address or thread." >&2 && exit 2 ;;
    esac
    build=$root/build-$1
    shift
    exclusively install_packages build viewer test hardening
    exclusively configure -DCMAKE_BUILD_TYPE=None -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
        "-DCMAKE_CXX_FLAGS=$flags" "-DCMAKE_EXE_LINKER_FLAGS=$linking" "${options[@]}"
    exclusively build_targets "$@"
}

# test_instrumented address|thread: builds and runs the suite. Line counts go to $build/counts/.
test_instrumented() {
    build_instrumented "$1"
    rm -rf "$build/reports" "$build/counts"
    mkdir "$build/reports"
    # Reports go to files, so that one from a program that a test expects to fail is seen too.
    local log=log_path=$build/reports/report status=0
    ASAN_OPTIONS=$log UBSAN_OPTIONS=$log:print_stacktrace=1 TSAN_OPTIONS=$log \
        LSAN_OPTIONS=suppressions=$root/tests/hardening/leaks.supp:print_suppressions=0 \
        LLVM_PROFILE_FILE=$build/counts/%m.profraw \
        ctest --test-dir "$build" --verbose --no-tests=error --timeout 0 -R '^(library-and-cli|viewer)$' || status=1
    if compgen -G "$build/reports/*" >/dev/null; then cat "$build"/reports/* && status=1; fi
    return "$status"
}
