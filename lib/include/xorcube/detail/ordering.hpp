// An order on elements with its types erased per block: all that the sorting algorithms see.
#pragma once

#include <cstddef>
#include <cstdint>

#include <xorcube/detail/api.hpp>

namespace xorcube::detail {

/// Enough of an order to combine runs that are sorted already. These calls run between messages,
/// where an exception would leave the partner waiting for ever.
class Merger {
 public:
  virtual ~Merger() = default;

  virtual bool before(const void* key, const void* other) const noexcept = 0;

  /// Of keys that tie, those of `a` come first. One run may be the end of `out`.
  virtual void merge(void* out, const void* a, std::size_t a_count, const void* b,
                     std::size_t b_count) const noexcept = 0;
};

/// The least and the greatest of some radix keys.
struct KeyRange {
  std::int64_t least;
  std::int64_t most;
};

/// Some bits of a radix key's distance from the least one.
struct Digit {
  std::int64_t least;
  int shift;
  std::uint64_t mask;

  std::size_t of(std::int64_t key) const {
    return ((static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(least)) >> shift) & mask;
  }
};

/// The loops of a radix sort, for elements that are in the order of an integer key.
class RadixLoops {
 public:
  virtual ~RadixLoops() = default;

  virtual KeyRange range(const void* elements, std::size_t count) const = 0;
  virtual void tally(const void* elements, std::size_t count, Digit digit,
                     std::size_t* tallies) const = 0;
  /// Copies each element to the place in `out` that is `next` for its digit, and advances that.
  virtual void scatter(const void* elements, std::size_t count, Digit digit, std::size_t* next,
                       void* out) const = 0;
  /// Insertion sort, which gives up on the first element that would pass more than `reach` others.
  /// Returns the index that it had reached.
  virtual std::size_t insert(void* elements, std::size_t count, std::size_t reach) const = 0;
};

/// Where keys fall around two bounds.
struct Sifted {
  std::size_t below_low = 0;
  std::size_t up_to_low = 0;
  std::size_t between = 0;
  std::size_t up_to_high = 0;
};

/// An element and the index at which it began.
template <class T>
struct Indexed {
  T element;
  std::uint64_t index;
};

/// Elements become keys of the same size, which are sorted and sent, and then elements again.
class Ordering : public Merger {
 public:
  Ordering(std::size_t element_width, std::size_t element_alignment)
      : width{element_width}, alignment{element_alignment} {}

  virtual void encode(void* /*elements*/, std::size_t /*count*/) const {}
  virtual void decode(void* /*keys*/, std::size_t /*count*/) const {}

  /// Stable. `buffer` has room for `count` keys, unless the ordering `is_vectorised`.
  virtual void sort(void* keys, std::size_t count, void* buffer) const = 0;

  /// As `merge`, for Indexed keys, of which the lower index wins a tie.
  virtual void merge_indexed(void* out, const void* a, std::size_t a_count, const void* b,
                             std::size_t b_count) const noexcept = 0;

  /// Writes the keys of the elements that lie strictly between the keys `low` and `high` to `out`,
  /// which has room for all.
  virtual Sifted sift(const void* elements, std::size_t count, const void* low, const void* high,
                      void* out) const = 0;

  /// A bound for `sift` that no key lies beyond. Null stands for one that no key even reaches.
  virtual const void* extreme_key(bool /*highest*/) const { return nullptr; }

  /// Null for an order that only a comparison knows.
  virtual const RadixLoops* radix_loops() const { return nullptr; }
  /// Such keys are plain integers, so those that tie are equal.
  virtual bool is_vectorised() const { return false; }

  const std::size_t width;
  const std::size_t alignment;
};

/// A stable sort of one block. `buffer` is as large as the block.
XORCUBE_API void radix_sort(const RadixLoops& loops, void* elements, std::size_t count,
                            std::size_t width, void* buffer);

}  // namespace xorcube::detail
