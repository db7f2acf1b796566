#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>

#include "runtime/plan.hpp"

namespace xorcube::preload {

/// Each thread's copies of the attributes that it has looked up lately, since asking MPI for one
/// takes a lock and as long as a whole short call.
template <class Handle, class Attribute>
class HandleCache {
 public:
  /// `look_up(handle)` runs on a miss. It may return null, which is not kept.
  template <class LookUp>
  static Attribute* find(Handle handle, LookUp look_up) {
    Entry& entry = entries[mix(0, std::hash<Handle>{}(handle)) >> (64 - index_bits)];
    const std::uint64_t now = era.load(std::memory_order_acquire);
    if (entry.handle == handle && entry.era == now) [[likely]] {
      return entry.attribute;
    }
    Attribute* const attribute = look_up(handle);
    if (attribute != nullptr) entry = {handle, now, attribute};
    return attribute;
  }

  /// Empties the caches of all threads. It must come before MPI can give a handle out again.
  static void forget() { era.fetch_add(1, std::memory_order_release); }

 private:
  struct Entry {
    Handle handle;
    std::uint64_t era;
    Attribute* attribute;
  };

  static constexpr int index_bits = 4;
  static inline std::atomic<std::uint64_t> era{1};
  [[gnu::tls_model(
      "initial-exec")]] static constinit inline thread_local std::array<Entry, 1 << index_bits>
      entries{};
};

/// Open MPI's handles are pointers, and it turns a bad Fortran handle into a null one.
template <class Handle>
bool is_null(Handle handle, Handle null_handle) {
  return handle == null_handle || handle == Handle{};
}

}  // namespace xorcube::preload
