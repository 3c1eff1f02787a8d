# Fetches what builds the book. docs/book.md is the manual.

# Exports HOSTSIDE_BOOK_TOOLS, the folder that holds Doxygen, and HOSTSIDE_THEME.
use_book_tools() {
  if [ -z "${HOSTSIDE_BOOK_TOOLS:-}" ]; then
    locate_environment book book.txt
    make_environment "Doxygen, Graphviz and cmark-gfm" 90 370
    export HOSTSIDE_BOOK_TOOLS="$prefix/bin"
  fi
  if [ -z "${HOSTSIDE_THEME:-}" ]; then use_theme; fi
}

# Exports HOSTSIDE_QUICKJS, the JavaScript interpreter for the tests of the search.
use_quickjs() {
  if [ -z "${HOSTSIDE_QUICKJS:-}" ]; then
    locate_environment quickjs quickjs.txt
    make_environment QuickJS 5 14
    export HOSTSIDE_QUICKJS="$prefix/bin/qjs"
  fi
}

# The book does without its theme, so a machine that cannot get it is no error.
use_theme() {
  find_cache
  read -r theme_package theme_version theme_hash <<END
$(grep -v '^#' "$toolchain_dir/pins/theme.txt")
END
  theme=$cache/$theme_package-$theme_version
  if [ -d "$theme" ] || fetch_theme; then
    export HOSTSIDE_THEME="$theme"
  else
    export HOSTSIDE_THEME=none
  fi
}

# `apt-get download` needs no root, and installs nothing.
fetch_theme() (
  if ! have apt-get || ! have dpkg-deb; then exit 1; fi
  mkdir -p "$cache" && work=$(mktemp -d "$theme.XXXXXX") || exit 1
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit 1
  timeout 60 apt-get download "$theme_package=$theme_version" >/dev/null 2>&1 </dev/null || exit 1
  if [ "$(cat ./*.deb | sha256sum)" != "$theme_hash  -" ]; then
    say "the download of $theme_package has the wrong checksum, so it was deleted."
    exit 1
  fi
  dpkg-deb --extract ./*.deb unpacked && mv -T "unpacked/usr/share/$theme_package" "$theme"
)
