# shellcheck shell=bash
# The programs that tests/deploy needs and Debian 12 does not package.

# Leaves helm and docker-compose on PATH, from conda-forge if they were not there. Call it in the checkout.
install_deploy_tools() {
  local directory=$PWD/build-tools missing=()
  export PATH=$PATH:$directory/bin
  command -v helm >/dev/null || missing+=(kubernetes-helm)
  command -v docker-compose >/dev/null || docker compose version &>/dev/null || missing+=(docker-compose)
  ((${#missing[@]} > 0)) || return 0

  if ! command -v micromamba >/dev/null; then
    echo "The tests of the chart and the compose file will fail without ${missing[*]}." \
      "Put them on PATH, or install micromamba, with which they are fetched from conda-forge." >&2
    return 0
  fi
  local verb=create
  [[ ! -d $directory/conda-meta ]] || verb=install
  echo "Installing ${missing[*]} in $directory" >&2
  micromamba "$verb" -q -y -p "$directory" -c conda-forge "${missing[@]}" >&2
}
