# Finds a conda tool, and offers to fetch micromamba where there is none.

micromamba_release=2.9.0-0
micromamba_url=https://github.com/mamba-org/micromamba-releases/releases/download

# Sets $conda_tool.
find_conda_tool() {
  for conda_tool in micromamba mamba conda; do
    if have "$conda_tool"; then return; fi
  done
  conda_tool=$cache/micromamba-$micromamba_release/micromamba
  [ -x "$conda_tool" ] || fetch_micromamba "$conda_tool"
}

# fetch_micromamba DESTINATION
fetch_micromamba() {
  url=${HOSTSIDE_MICROMAMBA_URL:-$micromamba_url}/$micromamba_release/micromamba-$platform
  read -r _ megabytes expected_hash <<END
$(grep "^$platform " "$toolchain_dir/pins/micromamba.txt")
END
  say "that needs micromamba, mamba or conda, and none is on PATH."
  say "micromamba is one file of $megabytes MB, from $url"
  confirm_fetch "$1"

  have sha256sum || fail "sha256sum is missing. It is in the package coreutils."
  partial=$1.partial
  ensure_writable "$partial" "$cache_advice"
  if ! download "$url" "$partial"; then
    rm -f "$partial"
    fail "could not download $url" "Check the network, then run ./course again."
  fi
  actual_hash=$(sha256sum <"$partial")
  if [ "${actual_hash%% *}" != "$expected_hash" ]; then
    rm -f "$partial"
    fail "the download has the wrong checksum, so it was deleted without being run." \
      "expected SHA-256 $expected_hash" "received SHA-256 ${actual_hash%% *}" \
      "Run ./course again, or install micromamba, mamba or conda yourself."
  fi
  chmod +x "$partial"
  mv "$partial" "$1"
}

confirm_fetch() {
  if $answer_yes; then return; fi
  [ -t 0 ] || fail "there is no terminal, so the course cannot ask whether to download it." \
    "Run ./course --yes to agree, or install micromamba, mamba or conda yourself."
  printf 'Fetch it to %s? [y/N] ' "$1" >&2
  read -r reply || reply=
  case $reply in
    [yY] | [yY][eE][sS]) ;;
    *) fail "nothing was downloaded. docs/setup.md has the other ways to set up." ;;
  esac
}

# download URL FILE
download() {
  if have curl; then
    curl --fail --location --progress-bar --connect-timeout 30 --speed-time 60 --output "$2" "$1"
  elif have wget; then
    wget -T 60 -O "$2" "$1"
  else
    say "neither curl nor wget is installed."
    return 1
  fi
}
