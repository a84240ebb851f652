#!/usr/bin/env bash
# Usage: scripts/runtime-depends.sh PROGRAM
# Prints the Debian packages whose libraries PROGRAM needs, as a Depends field.
set -euo pipefail

program=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# dpkg-shlibdeps insists on being in a source package.
cd "$work" && mkdir -p debian/tmp/DEBIAN && touch debian/control
cp "$program" debian/tmp/program
dpkg-shlibdeps --warnings=0 -O debian/tmp/program | sed -n 's/^shlibs:Depends=//p'
