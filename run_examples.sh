#!/bin/bash
# Installs what is missing, builds, calibrates, and runs every sample under mpirun.
set -euo pipefail

usage() {
  cat <<'END'
Usage: ./run_examples.sh [-n RANKS] [-- MPIRUN_OPTION...]

Installs what is missing, builds in build/ (or $XORCUBE_BUILD_DIR), calibrates, and runs every
sample on RANKS ranks (4 unless given). Each sample checks itself against a serial result.

Example:
  ./run_examples.sh -n 8 -- --hostfile hosts
END
}

wrong_usage() {
  echo "run_examples.sh: $1; see --help" >&2
  exit 2
}

ranks=4
while (($# > 0)); do
  case $1 in
    -n)
      [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || wrong_usage "-n takes a number of ranks"
      ranks=$2
      shift 2
      ;;
    -h | --help) usage && exit ;;
    --) shift && break ;;
    *) wrong_usage "'$1' is not an option" ;;
  esac
done
mpirun_options=("$@")

# shellcheck source=cmake/setup.sh
source "$(dirname "$0")/cmake/setup.sh"

launch() {
  local count=$1
  shift
  mpirun -n "$count" "${mpirun_options[@]}" "$@" </dev/null
}

# A link takes two ranks, and ranks that share a core would time the scheduler instead of it.
# Options for mpirun may name other hosts, whose cores cannot be counted from here.
calibration_ranks() {
  local count=$ranks
  if ((${#mpirun_options[@]} == 0 && count > $(nproc))) && [[ -z ${SLURM_JOB_ID:-} ]]; then
    count=$(nproc)
  fi
  echo $((count < 2 ? 2 : count))
}

install_packages build
if [[ -z $(missing_packages_of test) ]]; then
  configure
else
  configure -DBUILD_TESTING=OFF
fi
build xorcube-command xorcube_mpi examples

profile=$build_dir/profile.json
echo
launch "$(calibration_ranks)" "$build_dir/bin/xorcube" calibrate -o "$profile"

status=0
print_row() { printf '%-20s%5s  %-16s%s\n' "$@"; }

# Usage: run_sample LABEL NAME [VARIABLE=VALUE...]
run_sample() {
  local verdict=ok result
  result=$(launch "$ranks" env XORCUBE_PROFILE="$profile" "${@:3}" "$build_dir/examples/$2") ||
    { verdict=FAILED status=1; }
  print_row "$1" "$ranks" "$verdict" "$result"
}

echo
print_row sample ranks 'against serial' result
for source in "$source_dir"/apps/examples/*.cpp; do
  sample=$(basename "$source" .cpp)
  run_sample "$sample" "$sample"
  if [[ $sample == conjugate_gradient ]]; then
    run_sample '  with the preload' "$sample" LD_PRELOAD="$build_dir/lib/libxorcube_mpi.so"
  fi
done
exit "$status"
