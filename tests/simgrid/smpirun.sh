#!/bin/bash
# Runs a program that was built for SimGrid on a simulated cluster.
set -euo pipefail

if (($# < 3)); then
  cat >&2 <<'END'
Usage: tests/simgrid/smpirun.sh RANKS RANKS_PER_NODE [--cfg=SETTING...] PROGRAM [ARGUMENT...]

Nodes are joined by a full-duplex switch with 1.5 µs and 12.5 GB/s between any two. Within a node a
message takes 0.3 µs and 10 GB/s. Computation takes no time, and MPI's own collectives follow Open
MPI's choice of algorithm.

Example:
  tests/simgrid/smpirun.sh 96 8 build/tests/simulated-bench scale --calibrate --batches 1
END
  exit 2
fi
ranks=$1 per_node=$2
shift 2

directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT

# A route between nodes crosses two links, so each has half of the latency.
cat >"$directory/platform.xml" <<END
<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-$(((ranks - 1) / per_node))"
           speed="1Gf" core="$per_node" bw="12.5GBps" lat="0.75us" sharing_policy="SPLITDUPLEX"
           loopback_bw="10GBps" loopback_lat="0.3us"/>
</platform>
END
for ((rank = 0; rank < ranks; ++rank)); do echo "node$((rank / per_node))"; done >"$directory/hosts"

# SimGrid's defaults imitate TCP and charge for every poll, which would blur τ + μ·m.
settings=(smpi/simulate-computation:no smpi/host-speed:1Gf smpi/bw-factor:0:1 smpi/lat-factor:0:1
  network/crosstraffic:0 network/TCP-gamma:0 smpi/iprobe:1e-9 smpi/test:1e-9 smpi/wtime:0
  surf/precision:1e-12 smpi/coll-selector:ompi "smpi/tmpdir:$directory")

# All ranks share one process, so there is no shared memory to set up. hwloc is shown nodes with a
# core for every rank.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1 # or page faults take half of the time
XORCUBE_TRANSPORT=mpi HWLOC_SYNTHETIC="pack:1 l3:1 core:$per_node pu:1" \
  smpirun -np "$ranks" -platform "$directory/platform.xml" -hostfile "$directory/hosts" \
  --log=root.threshold:error "${settings[@]/#/--cfg=}" "$@"
