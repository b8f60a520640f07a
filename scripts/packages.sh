#!/bin/sh
# The system packages that drywarp needs on Debian 12, Debian 13 and Ubuntu 24.04.
#   packages.sh check GROUP...     names those that are missing, and fails if any is
#   packages.sh install GROUP...   names and installs them
#   packages.sh list GROUP         prints them all
#   packages.sh add FILE.deb       installs a package of drywarp's own, and what it needs
# The variable LLVM chooses the version of LLVM that compiles kernels.
set -eu

packages_of() {
    case $1 in
    build)
        echo gcc g++ libc6-dev cmake ninja-build pkgconf python3 "llvm-${LLVM:-19}-dev" clang-19 \
            libboost-dev libsleef-dev libkissfft-dev libzstd-dev liblz4-dev libelf-dev libxxhash-dev libdw-dev libjansson-dev \
            libucx-dev libpmix-dev
        ;;
    test)
        echo libcmocka-dev clang-format-19 clang-tidy-19 python3-venv ca-certificates opencl-c-headers \
            libthrust-dev libcu++-dev libomp-19-dev openmpi-bin iproute2 libopenblas0-pthread
        # Ubuntu has it only as a snap; without it, the test of the profile's page says that it was skipped.
        if grep -qx ID=debian /etc/os-release 2>/dev/null; then echo chromium; fi
        ;;
    bench | libraries)
        echo libopenblas0-pthread
        ;;
    package)
        echo dpkg-dev file xz-utils
        ;;
    arm)
        echo g++-aarch64-linux-gnu qemu-user
        ;;
    *)
        echo "packages.sh: unknown group '$1'" >&2
        exit 2
        ;;
    esac
}

is_installed() {
    dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "Installing needs root, and there is no sudo. As root, run: apt-get install$missing" >&2
        exit 1
    fi
}

install_packages() {
    as_root apt-get update --quiet || echo "Some package lists could not be updated; using those at hand." >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "$@"
}

action=$1
shift
missing=
case $action in
list)
    packages_of "$1"
    exit
    ;;
add)
    missing=" $1"
    install_packages "$1"
    exit
    ;;
esac

# On another system the packages have other names, and CMake says what it cannot find.
command -v dpkg-query >/dev/null || exit 0

for group in "$@"; do
    packages=$(packages_of "$group")
    for package in $packages; do
        is_installed "$package" || missing="$missing $package"
    done
done
[ -n "$missing" ] || exit 0

echo "These packages are missing:$missing" >&2
if [ "$action" = check ]; then
    echo "Install them with apt-get, or let 'make demo' or 'make test' do it." >&2
    exit 1
fi
# shellcheck disable=SC2086 # one word for each package
install_packages $missing
