# shellcheck shell=bash
# Installs missing packages and builds. Sourced by the other scripts; prints only to stderr, and leaves stdin unread.
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$root/build

# exclusively COMMAND...: `scripts/run A | scripts/run B` must not install or build twice at once.
exclusively() {
    mkdir -p "$build"
    (
        flock 9
        # A program that outlives the command, such as one that apt starts, must not keep the lock.
        "$@" 9>&-
    ) 9>"$build/setup.lock" >&2 </dev/null
}

# install_packages LIST...: installs what is missing of the lists in scripts/packages/.
install_packages() {
    local wanted missing
    mapfile -t wanted < <(cd "$root/scripts/packages" && grep -hv -e '^#' -e '^$' "${@/%/.txt}" | sort -u)
    if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
        [[ -e $build/build.ninja ]] ||
            echo "This is not Debian 12, so nothing is installed. You need the equivalents of: ${wanted[*]}"
        return 0
    fi
    mapfile -t missing < <(printf '%s\n' "${wanted[@]}" |
        grep -vxFf <(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "${wanted[@]}" 2>/dev/null | sed -n 's/ installed$//p'))
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || { echo "There is no sudo. Install those packages as root, and try again." && exit 2; }
        apt=(sudo "${apt[@]}")
    fi
    # One source that is out of reach does not keep the others from serving.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# configure [OPTION...]: sets up the optimised tree in build/.
configure() {
    local options=(-G Ninja "$@")
    if [[ -n ${PROFLENS_WERROR:-} ]]; then options+=("-DPROFLENS_WERROR=$PROFLENS_WERROR"); fi
    if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
    cmake --log-level=WARNING -S "$root" -B "$build" "${options[@]}"
}

# build_targets [TARGET...]: silent if there is nothing to do.
build_targets() {
    ninja -C "$build" -j "${JOBS:-$(nproc)}" "$@" |
        sed -u -e '/^ninja: Entering/d' -e '/Re-checking globbed/d' -e '/^ninja: no work/d'
}
