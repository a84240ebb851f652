#!/usr/bin/env bash
# Usage: scripts/lint.sh DIRECTORY, a unity build that ./run lint has configured.
set -euo pipefail
build=$1

sources() {
  git ls-files --cached --others --exclude-standard -- "$@"
}

# clang-tidy spends most of its time in the standard headers, so it is given the sources in groups. Its static
# analyser follows a group into the sources only if the file is called UnifiedSource.
translation_units() {
  local unit
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" | while read -r unit; do
    if [[ $unit == */Unity/* ]]; then
      cp "$unit" "${unit%/*}/UnifiedSource-${unit##*/}"
      unit=${unit%/*}/UnifiedSource-${unit##*/}
    fi
    echo "$unit"
  done
}

tidy() {
  # The analyser's deep mode takes several times as long as all the other checks together.
  local options=(--quiet -p "$build" '--extra-arg='{-Xclang,-analyzer-config,-Xclang,mode=shallow})
  # On assertion macros the analyser finds nothing, slowly.
  [[ $1 != */tests/* ]] || options+=('--checks=-clang-analyzer-*')
  clang-tidy "${options[@]}" "$1" 2> >(grep -v 'warnings\? generated' >&2)
}

echo "clang-format"
sources '*.cpp' '*.h' | xargs clang-format --dry-run --Werror
echo "shellcheck"
sources run .ci/run '*.sh' 'deploy/debian/p*' | xargs shellcheck --external-sources
echo "black, flake8, mypy"
sources '*.py' | xargs /usr/bin/python3 -m black --check --quiet --diff
sources '*.py' | xargs /usr/bin/python3 -m flake8
/usr/bin/python3 -m mypy
echo "yamllint"
sources '*.yml' '*.yaml' | xargs yamllint --strict
echo "prettier, eslint, tsc"
npm run --silent lint
echo "clang-tidy"
export build
export -f tidy
# shellcheck disable=SC2016  # The inner shell expands it.
translation_units | xargs -d '\n' -n 1 -P "$(nproc)" bash -c 'tidy "$1"' tidy
echo "Lint is clean."
