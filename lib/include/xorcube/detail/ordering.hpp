// An order on elements with its types erased per block: all that the sorting algorithms see.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include <xorcube/detail/combiner.hpp>

namespace xorcube::detail {

/// Elements become keys, which are sorted and sent, and then become elements again.
class Ordering {
 public:
  struct Sizes {
    std::size_t element;
    std::size_t key;  // at least `element`
    std::size_t alignment;
  };

  virtual ~Ordering() = default;

  virtual Sizes sizes() const = 0;

  /// In place, in a block with room for `count` keys that starts at index `first` of the array.
  virtual void encode(void* /*block*/, std::size_t /*count*/, std::size_t /*first*/) const {}
  virtual void decode(void* /*block*/, std::size_t /*count*/) const {}

  virtual void sort(void* keys, std::size_t count) const = 0;

  // These two run between messages, where an exception would leave the partner waiting for ever.

  virtual bool before(const void* key, const void* other) const noexcept = 0;

  /// Merges two sorted runs. `b` may be the end of `out`; `a` lies outside it.
  virtual void merge(void* out, const void* a, std::size_t a_count, const void* b,
                     std::size_t b_count) const noexcept = 0;
};

/// Orders Ts by a comparison, which inlines into the loops.
template <class T, class Less>
class ComparisonOrdering : public Ordering {
 public:
  explicit ComparisonOrdering(Less less) : less_{std::move(less)} {}

  Sizes sizes() const override { return {sizeof(T), sizeof(T), alignof(T)}; }

  void sort(void* keys, std::size_t count) const override {
    std::sort(static_cast<T*>(keys), static_cast<T*>(keys) + count, less_);
  }

  // NOLINTBEGIN(bugprone-exception-escape): ending the job is better than hanging it
  bool before(const void* key, const void* other) const noexcept override {
    return less_(*static_cast<const T*>(key), *static_cast<const T*>(other));
  }

  void merge(void* out, const void* a, std::size_t a_count, const void* b,
             std::size_t b_count) const noexcept override {
    auto* next = static_cast<std::byte*>(out);
    const auto* x = static_cast<const T*>(a);
    const auto* y = static_cast<const T*>(b);
    const T* const x_end = x + a_count;
    const T* const y_end = y + b_count;
    for (; x != x_end && y != y_end; next += sizeof(T)) {
      const bool take_y = less_(*y, *x);  // a coin toss, so nothing branches on it
      std::memcpy(next, static_cast<const void*>(take_y ? y : x), sizeof(T));
      y += take_y;
      x += !take_y;
    }
    const void* rest = x != x_end ? x : y;
    std::memmove(next, rest, ((x_end - x) + (y_end - y)) * sizeof(T));
  }
  // NOLINTEND(bugprone-exception-escape)

 private:
  Less less_;
};

/// An element and the index at which it began.
template <class T>
struct Indexed {
  T element;
  std::uint64_t index;
};

template <class Less>
struct ThenByIndex {
  Less less;

  template <class T>
  bool operator()(const Indexed<T>& a, const Indexed<T>& b) const {
    return less(a.element, b.element) || (!less(b.element, a.element) && a.index < b.index);
  }
};

/// Breaks ties by index, which makes any algorithm stable.
template <class T, class Less>
class StableOrdering final : public ComparisonOrdering<Indexed<T>, ThenByIndex<Less>> {
  using Key = Indexed<T>;

 public:
  explicit StableOrdering(Less less)
      : ComparisonOrdering<Key, ThenByIndex<Less>>{{std::move(less)}} {}

  Ordering::Sizes sizes() const override { return {sizeof(T), sizeof(Key), alignof(Key)}; }

  void encode(void* block, std::size_t count, std::size_t first) const override {
    auto* bytes = static_cast<std::byte*>(block);
    for (std::size_t i = count; i-- > 0;) {
      const T element = load<T>(bytes + i * sizeof(T));
      ::new (bytes + i * sizeof(Key)) Key{element, first + i};
    }
  }

  void decode(void* block, std::size_t count) const override {
    auto* bytes = static_cast<std::byte*>(block);
    for (std::size_t i = 0; i < count; ++i) {
      std::memmove(bytes + i * sizeof(T), std::addressof(static_cast<Key*>(block)[i].element),
                   sizeof(T));
    }
  }
};

}  // namespace xorcube::detail
