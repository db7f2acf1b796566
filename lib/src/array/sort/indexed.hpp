// Keys that carry their indices, as detail::Indexed lays them out.
#pragma once

#include <cstddef>
#include <cstdint>

#include <xorcube/detail/combiner.hpp>
#include <xorcube/detail/ordering.hpp>

#include "array/sort/key_buffer.hpp"

namespace xorcube::sorting {

/// Numbers the keys from `first`. The two spans may start at the same address.
void attach_indices(KeySpan plain, std::uint64_t first, KeySpan indexed);

/// The reverse. `indices` may be null.
void detach_indices(KeySpan indexed, KeySpan plain, std::uint64_t* indices);

/// Breaks the ties of an ordering by index, which makes any algorithm stable.
class ThenByIndex final : public detail::Merger {
 public:
  explicit ThenByIndex(const detail::Ordering& ordering) : ordering_{ordering} {}

  bool before(const void* key, const void* other) const noexcept override {
    return index_of(key) < index_of(other) ? !ordering_.before(other, key)
                                           : ordering_.before(key, other);
  }

  void merge(void* out, const void* a, std::size_t a_count, const void* b,
             std::size_t b_count) const noexcept override {
    ordering_.merge_indexed(out, a, a_count, b, b_count);
  }

 private:
  std::uint64_t index_of(const void* key) const {
    return detail::load<std::uint64_t>(static_cast<const std::byte*>(key) +
                                       index_offset(ordering_.width));
  }

  const detail::Ordering& ordering_;
};

}  // namespace xorcube::sorting
