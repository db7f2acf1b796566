#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include <xorcube/detail/api.hpp>

namespace xorcube::detail {

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};

template <class T>
using Allocation = std::unique_ptr<T, Free>;

/// Uninitialised, aligned to a cache line and, if long, on huge pages. Null if memory has run out.
XORCUBE_API Allocation<std::byte> allocate(std::size_t bytes);

}  // namespace xorcube::detail
