#!/bin/bash
# Installs what is missing, builds, and runs every test.
set -euo pipefail

usage() {
  cat <<'END'
Usage: tests/run.sh [CMAKE_OPTION...] [-- CTEST_OPTION...]

Installs what is missing, builds in build/ (or $XORCUBE_BUILD_DIR) and runs every test.

Example:
  tests/run.sh -DXORCUBE_WERROR=ON -- -R sort
END
}

cmake_options=()
while (($# > 0)); do
  case $1 in
    -h | --help) usage && exit ;;
    --) shift && break ;;
    *) cmake_options+=("$1") && shift ;;
  esac
done

# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/../cmake/setup.sh"

install_packages build test
install_packages optional-test || echo "The tests that need them will be left out." >&2
configure -DBUILD_TESTING=ON "${cmake_options[@]}"
build all
ctest --test-dir "$build_dir" --output-on-failure --no-tests=error "$@"
