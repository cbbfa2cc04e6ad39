# shellcheck shell=bash
# Installs missing packages and builds. Sourced by the other scripts; prints only to stderr.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# install_packages LIST...: installs what is missing of the lists in scripts/packages/.
install_packages() {
    local list package wanted=() missing=()
    for list; do
        mapfile -t -O "${#wanted[@]}" wanted < <(grep -v -e '^#' -e '^$' "$root/scripts/packages/$list.txt")
    done
    if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
        [[ -e $build/build.ninja ]] ||
            echo "This is not Debian 12, so nothing is installed. You need the equivalents of: ${wanted[*]}" >&2
        return
    fi
    local installed
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
    for package in "${wanted[@]}"; do
        [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update >&2 </dev/null
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# configure [OPTION...]: sets up the optimised tree in build/.
configure() {
    local options=(-G Ninja -DCMAKE_BUILD_TYPE=Release "-DPROFLENS_WERROR=${CI:-OFF}" "$@")
    if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
    cmake --log-level=WARNING -S "$root" -B "$build" "${options[@]}" >&2 </dev/null
}

# build_targets [TARGET...]
build_targets() {
    ninja -C "$build" -j "$(nproc)" "$@" >&2 </dev/null
}
