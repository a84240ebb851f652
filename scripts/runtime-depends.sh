#!/usr/bin/env bash
# Usage: scripts/runtime-depends.sh PROGRAM
# Prints the Debian packages whose libraries PROGRAM needs, as a Depends field.
set -euo pipefail

program=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# dpkg-shlibdeps insists on being in a source package.
cd "$work" && mkdir debian && touch debian/control
dpkg-shlibdeps --warnings=0 -O "$program" | sed -n 's/^shlibs:Depends=//p'
