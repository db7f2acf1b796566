# shellcheck shell=bash
# Sourced by run_examples.sh, tests/run.sh and .ci/run: packages, the build, and mpirun's switches.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$(realpath -m "${XORCUBE_BUILD_DIR:-$source_dir/build}")

# Open MPI otherwise refuses root, and more ranks than cores. Other libraries ignore these.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=${OMPI_MCA_rmaps_base_oversubscribe:-1}
export PRTE_MCA_rmaps_default_mapping_policy=${PRTE_MCA_rmaps_default_mapping_policy:-:oversubscribe}

# Prints the Debian packages of the named groups.
packages_of() {
  local group
  for group in "$@"; do
    case $group in
      build)
        echo g++ cmake make pkg-config libhwloc-dev libhwy-dev libfmt-dev nlohmann-json3-dev \
          libboost-program-options-dev libfftw3-dev
        # A cluster's own MPI is the one to use.
        { command -v mpicxx && command -v mpirun; } >/dev/null || echo libopenmpi-dev openmpi-bin
        ;;
      test) echo libgtest-dev libgmock-dev librapidcheck-dev python3-numpy python3-scipy python3-pytest ;;
      optional-test) echo libsimgrid-dev iproute2 gfortran python3-mpi4py ;;
      lint) echo git clang-format-16 clang-tidy-22 shellcheck mypy ;;
    esac
  done
}

missing_packages_of() {
  local package
  for package in $(packages_of "$@"); do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      echo "$package"
  done
}

# Fails where this user cannot become root. sudo may ask for a password only on a terminal.
as_root() {
  if ((EUID == 0)); then
    "$@"
  elif ! command -v sudo >/dev/null; then
    return 1
  elif [[ -t 0 ]]; then
    sudo "$@"
  else
    sudo -n "$@"
  fi
}

# Installs what the named groups lack. Where it cannot, says how to and fails.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian; the equivalents of these must be installed: $(packages_of "$@" | xargs)" >&2
    return 0
  fi
  local missing
  mapfile -t missing < <(missing_packages_of "$@")
  ((${#missing[@]} > 0)) || return 0

  echo "Missing packages: ${missing[*]}" >&2
  # One unreachable source fails the update, though the others may have all that is needed.
  as_root apt-get update -qq >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 && return 0
  echo "They could not be installed. As root, run: apt-get install ${missing[*]}" >&2
  return 1
}

# Usage: configure [CMAKE_OPTION...]
configure() {
  cmake -S "$source_dir" -B "$build_dir" --log-level=WARNING "$@"
}

# Usage: build [TARGET...]
build() {
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:-all}"
}
