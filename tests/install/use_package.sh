#!/bin/bash
# Installs the build in $1, moves the installed tree, and uses it as another project would.
set -euxo pipefail

consumer=$(cd "$(dirname "$0")/consumer" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$CMAKE" --install "$1" --prefix "$scratch/installed" >/dev/null
prefix=$scratch/moved
mv installed "$prefix"

"$CMAKE" -S "$consumer" -B with_cmake -DCMAKE_PREFIX_PATH="$prefix" -DMPI_CXX_COMPILER="$MPICXX"
"$CMAKE" --build with_cmake
[[ $("$MPIEXEC" -n 2 with_cmake/consumer) == 10 ]]

read -ra flags <<<"$CXXFLAGS $(PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig pkg-config --cflags --libs xorcube-signal xorcube-io)"
OMPI_CXX=$CXX MPICH_CXX=$CXX "$MPICXX" -std=c++20 "$consumer/main.cpp" "${flags[@]}" -o with_pkg_config
[[ $("$MPIEXEC" -n 3 ./with_pkg_config) == 21 ]]

if ((WITH_FFTW)); then
  [[ $("$MPIEXEC" -n 3 with_cmake/consumer fft) == 21 ]]
fi
[[ $(ldd "$prefix/$LIBDIR/libxorcube.so") != *fftw* ]]

[[ $(XORCUBE_REPORT=1 "$MPIEXEC" -n 3 env LD_PRELOAD="$prefix/$LIBDIR/libxorcube_mpi.so" with_cmake/consumer 2>&1) == *"xorcube preload"* ]]

if ((WITH_APPS)); then
  [[ $("$prefix/bin/xorcube" reduce counting.npy --op max) == 6 ]]
  "$prefix/bin/xorcube-bench" --help >/dev/null
  [[ $(ldd "$prefix/bin/xorcube") == *"$prefix/"*libxorcube.so* ]]
fi
