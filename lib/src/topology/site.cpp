#include "topology/site.hpp"

#include <hwloc.h>

#include <initializer_list>
#include <memory>

namespace xorcube {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

/// The object that holds the whole binding, of the first of `types` that the machine has.
int enclosing(hwloc_topology_t topology, hwloc_const_bitmap_t binding,
              std::initializer_list<hwloc_obj_type_t> types) {
  for (const hwloc_obj_type_t type : types) {
    hwloc_obj_t object = hwloc_get_next_obj_by_type(topology, type, nullptr);
    if (object == nullptr) continue;
    for (; object != nullptr; object = object->next_cousin) {
      if (hwloc_bitmap_isincluded(binding, object->cpuset) != 0) {
        return hwloc_bitmap_first(object->cpuset);
      }
    }
    break;
  }
  return Site::several;
}

/// Null if hwloc cannot read the machine.
Topology load_topology() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) return {nullptr, &hwloc_topology_destroy};
  Topology topology{raw, &hwloc_topology_destroy};
  // Ranks confined to different cgroups must still name objects alike.
  hwloc_topology_set_flags(
      raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(raw) != 0) topology.reset();
  return topology;
}

}  // namespace

LinkClass link_between(const Site& a, const Site& b) {
  const auto share = [](int x, int y) { return x == y && x != Site::several; };
  if (a.host != b.host) return LinkClass::network;
  if (!share(a.socket, b.socket)) return LinkClass::node;
  if (!share(a.numa, b.numa)) return LinkClass::socket;
  return share(a.cache, b.cache) ? LinkClass::shared_cache : LinkClass::numa;
}

Site locate(hwloc_topology* topology, const hwloc_bitmap_s* binding, std::uint64_t host) {
  return {.host = host,
          .socket = enclosing(topology, binding, {HWLOC_OBJ_PACKAGE, HWLOC_OBJ_MACHINE}),
          .numa = enclosing(topology, binding, {HWLOC_OBJ_NUMANODE}),
          .cache = enclosing(topology, binding, {HWLOC_OBJ_L3CACHE, HWLOC_OBJ_L2CACHE}),
          .first_processor = hwloc_bitmap_first(binding),
          .processors = hwloc_bitmap_weight(binding)};
}

Site locate_here(std::uint64_t host) {
  static const Topology topology = load_topology();  // takes milliseconds
  const Bitmap binding{hwloc_bitmap_alloc(), &hwloc_bitmap_free};
  if (!topology || hwloc_get_cpubind(topology.get(), binding.get(), HWLOC_CPUBIND_THREAD) != 0) {
    return {.host = host};
  }
  return locate(topology.get(), binding.get(), host);
}

}  // namespace xorcube
