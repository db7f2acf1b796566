// An order on elements with its types erased per block: all that the sorting algorithms see.
#pragma once

#include <algorithm>
#include <bit>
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

  std::uint64_t width() const { return offset_of(most); }
  std::uint64_t offset_of(std::int64_t key) const {
    return static_cast<std::uint64_t>(std::min(std::max(key, least), most)) -
           static_cast<std::uint64_t>(least);
  }
  std::uint64_t from_nearer_end(std::int64_t key) const {
    return std::min(offset_of(key), width() - offset_of(key));
  }
};

/// Up to 16 bits of a measure of where a radix key lies in a range. A key outside the range counts
/// as the nearer end.
struct Digit {
  KeyRange range;
  int shift;
  std::uint16_t mask;
  /// If not 0, the measure is logarithmic from this distance of either end up to the middle, which
  /// spreads keys that crowd at the ends: counts, say, or floating-point numbers of both signs.
  double knee = 0;

  /// The bits of a double rise as its logarithm does.
  std::uint64_t logarithm(std::uint64_t distance) const {
    const auto real = static_cast<double>(static_cast<std::int64_t>(distance));
    return std::bit_cast<std::uint64_t>(real + knee) - std::bit_cast<std::uint64_t>(knee);
  }

  std::uint64_t top_measure() const {
    return knee == 0 ? range.width() : 2 * logarithm(range.width() / 2) + 1;
  }

  std::uint16_t of(std::int64_t key) const {
    std::uint64_t measure = range.offset_of(key);
    if (knee != 0) {
      const std::uint64_t upper = measure > range.width() / 2 ? ~std::uint64_t{0} : 0;
      measure = (logarithm(range.from_nearer_end(key)) ^ upper) + (upper & (top_measure() + 1));
    }
    return static_cast<std::uint16_t>((measure >> shift) & mask);
  }
};

/// The loops of a radix sort that look at keys, for elements in the order of an integer key. If one
/// throws, no element is lost.
class RadixLoops {
 public:
  virtual ~RadixLoops() = default;

  virtual std::int64_t key(const void* element) const = 0;
  virtual KeyRange range(const void* elements, std::size_t count) const = 0;
  virtual void digits(const void* elements, std::size_t count, Digit digit,
                      std::uint16_t* out) const = 0;
  virtual bool in_order(const void* elements, std::size_t count) const = 0;
  /// Insertion sort, for elements that are near their places.
  virtual void insert(void* elements, std::size_t count) const = 0;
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

  /// Stable. `room` starts on a cache line, and would hold `room_to_sort(count)` keys.
  virtual void sort(void* keys, std::size_t count, void* room) const = 0;
  /// Never less for a greater count.
  virtual std::size_t room_to_sort(std::size_t count) const = 0;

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

/// Ordering::sort and Ordering::room_to_sort, by radix keys.
XORCUBE_API void radix_sort(const RadixLoops& loops, void* elements, std::size_t count,
                            std::size_t width, void* room);
XORCUBE_API std::size_t room_to_radix_sort(std::size_t count, std::size_t width);

}  // namespace xorcube::detail
