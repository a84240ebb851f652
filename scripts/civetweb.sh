#!/usr/bin/env bash
# Usage: scripts/civetweb.sh [DIRECTORY]
#
# Unpacks Debian's source package of CivetWeb, with Debian's patches, in DIRECTORY (build-civetweb in the
# checkout), unless it is there. Apt works from a private copy of this machine's sources, so this needs no
# root and changes nothing else. It needs dpkg-dev.
set -euo pipefail

target=$(realpath -m "${1:-$(dirname "$0")/../build-civetweb}")
[[ ! -f $target/src/civetweb.c ]] || exit 0

work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{sources,lists/partial,cache}

list='' parts=''
eval "$(apt-config shell list Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
number=0
for file in "$list" "$parts"/*.list "$parts"/*.sources; do
  [[ -r $file ]] || continue
  copy=$work/sources/$((++number))
  if [[ $file == *.sources ]]; then
    sed -E 's/^Types:.*/Types: deb-src/I' "$file" >"$copy.sources"
  else
    sed -En 's/^[[:space:]]*deb[[:space:]]/deb-src /p' "$file" >"$copy.list"
  fi
done

private_apt() {
  apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources" \
    -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o APT::Sandbox::User="$(id -un)" \
    -c "$work/no-hooks.conf" "$@" >>"$work/log" 2>&1
}
printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$work/no-hooks.conf"

echo "Fetching Debian's source of CivetWeb" >&2
cd "$work"
# Some repositories have no source packages.
private_apt update || true
if ! private_apt source --only-source civetweb; then
  cat log >&2
  echo "Could not fetch the source. Unpack CivetWeb 1.15 or later in $target, or build without TLS" \
    "and IPv6: cmake -B build && cmake --build build" >&2
  exit 1
fi
# Another run may have got there first.
mv -T civetweb-*/ "$target" || [[ -f $target/src/civetweb.c ]]
