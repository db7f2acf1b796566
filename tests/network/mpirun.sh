#!/bin/bash
# Runs a program under Open MPI on several nodes that exist only in namespaces of this machine. Each
# has its own network stack, host name and /dev/shm. Nothing outlives the run.
set -euo pipefail

usage() {
  cat >&2 <<'END'
Usage: tests/network/mpirun.sh [--limit NODE=RATE]... LAYOUT [MPIRUN_OPTION...] PROGRAM [ARGUMENT...]

LAYOUT gives the ranks on each node, as in 3+1+2. Nodes are called node0, node1 and so on. --limit
slows a node's link in both directions. Needs root; exits with 77 where it cannot run.

Example:
  tests/network/mpirun.sh --limit node1=1gbit 1+1 build/bin/xorcube calibrate
END
  exit 2
}

skip() {
  echo "Skipped: $1"
  exit 77
}

# Usage: enter NODE COMMAND...
enter() {
  # shellcheck disable=SC2016  # expanded by the inner shell
  ip netns exec "$1" unshare --uts --mount bash -c \
    'hostname "$0" && mount -t tmpfs tmpfs /dev/shm && exec "$@"' "$@"
}

# Usage: add_node NUMBER
add_node() {
  local node=node$1 address=10.0.0.$(($1 + 1))
  ip netns add "$node"
  ip link add "$node" type veth peer name eth0 netns "$node"
  ip link set "$node" master switch up
  ip -n "$node" address add "$address/24" dev eth0
  ip -n "$node" link set eth0 up
  ip -n "$node" link set lo up
  echo "$address $node" >>/run/hosts
}

# Usage: limit NODE RATE
limit() {
  local bucket=(root tbf rate "$2" burst 32kb latency 100ms)
  tc qdisc add dev "$1" "${bucket[@]}"
  tc -n "$1" qdisc add dev eth0 "${bucket[@]}"
}

script=$(realpath "$0")
mpirun=${MPIRUN:-mpirun}
case ${1:-} in
  '' | -h | --help) usage ;;
  # mpirun calls this in place of ssh, with a command line for the remote shell.
  --remote-shell) enter "$2" bash -c "${*:3}" && exit || exit ;;
  --isolated) shift ;;
  *)
    ((EUID == 0)) || skip "network namespaces need root"
    command -v ip >/dev/null || skip "iproute2 is not installed"
    [[ $("$mpirun" --version 2>&1) == *open-mpi.org* ]] || skip "this needs Open MPI"
    isolate=(unshare --net --mount --pid --fork --kill-child --mount-proc)
    "${isolate[@]}" true 2>/dev/null || skip "namespaces cannot be made here"
    exec "${isolate[@]}" "$script" --isolated "$@"
    ;;
esac

limits=()
while [[ $1 == --limit ]]; do limits+=("$2") && shift 2; done
IFS=+ read -ra layout <<<"$1"
shift

mount -t tmpfs tmpfs /run
echo "127.0.0.1 localhost" >/run/hosts
mount --bind /run/hosts /etc/hosts
ip link add switch type bridge
ip link set switch up
ranks=0
for number in "${!layout[@]}"; do
  add_node "$number"
  echo "node$number slots=${layout[number]}" >>/run/slots
  ranks=$((ranks + layout[number]))
done
for entry in "${limits[@]}"; do limit "${entry%=*}" "${entry#*=}"; done

# The nodes share this machine's few cores, so waiting ranks must yield them.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
ln -s "$script" /run/agent
enter node0 "$mpirun" -n "$ranks" --hostfile /run/slots --bind-to none \
  --mca plm_rsh_agent "/run/agent --remote-shell" --mca plm_rsh_no_tree_spawn 1 \
  --mca mpi_yield_when_idle 1 --mca pml ob1 "$@"
