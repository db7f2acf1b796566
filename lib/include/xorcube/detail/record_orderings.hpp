// The loops behind an Ordering, compiled where the caller's comparison or key can inline into them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <utility>

#include <xorcube/detail/combiner.hpp>
#include <xorcube/detail/comparison_sort.hpp>
#include <xorcube/detail/ordering.hpp>

namespace xorcube::detail {

template <class T, class Less>
class RecordOrdering : public Ordering {
 public:
  explicit RecordOrdering(Less less) : Ordering{sizeof(T), alignof(T)}, less_{std::move(less)} {}

  // NOLINTBEGIN(bugprone-exception-escape): ending the job is better than hanging it
  bool before(const void* key, const void* other) const noexcept override {
    return less_(*typed(key), *typed(other));
  }

  void merge(void* out, const void* a, std::size_t a_count, const void* b,
             std::size_t b_count) const noexcept override {
    T* const to = static_cast<T*>(out);
    if (a == to + b_count || b == to + a_count) {
      merge_into_gap(to, typed(a), typed(a) + a_count, typed(b), typed(b) + b_count, less_);
    } else {
      merge_inward(to, typed(a), typed(a) + a_count, typed(b), typed(b) + b_count, less_);
    }
  }

  void merge_indexed(void* out, const void* a, std::size_t a_count, const void* b,
                     std::size_t b_count) const noexcept override {
    using Key = Indexed<T>;
    const auto* x = static_cast<const Key*>(a);
    const auto* y = static_cast<const Key*>(b);
    merge_forward(static_cast<Key*>(out), x, x + a_count, y, y + b_count,
                  [less = less_](const Key& p, const Key& q) {
                    return p.index < q.index ? !less(q.element, p.element)
                                             : less(p.element, q.element);
                  });
  }
  // NOLINTEND(bugprone-exception-escape)

  Sifted sift(const void* elements, std::size_t count, const void* low, const void* high,
              void* out) const override {
    const Less less = less_;
    Sifted sifted;
    for (const T* x = typed(elements); x != typed(elements) + count; ++x) {
      const bool above_low = low == nullptr || less(*typed(low), *x);
      const bool below_high = high == nullptr || less(*x, *typed(high));
      sifted.below_low += low != nullptr && less(*x, *typed(low));
      sifted.up_to_low += !above_low;
      sifted.up_to_high += high == nullptr || !less(*typed(high), *x);
      copy_elements(static_cast<T*>(out) + sifted.between, x);
      sifted.between += above_low & below_high;
    }
    return sifted;
  }

 protected:
  static const T* typed(const void* elements) { return static_cast<const T*>(elements); }

  Less less_;
};

template <class T, class Less>
class ComparisonOrdering final : public RecordOrdering<T, Less> {
 public:
  using RecordOrdering<T, Less>::RecordOrdering;

  void sort(void* keys, std::size_t count, void* room) const override {
    comparison_sort(static_cast<T*>(keys), count, static_cast<T*>(room), this->less_);
  }

  std::size_t room_to_sort(std::size_t count) const override { return count; }
};

template <class KeyOf>
struct LessByKey {
  KeyOf key_of;

  template <class T>
  bool operator()(const T& a, const T& b) const {
    return key_of(a) < key_of(b);
  }
};

/// Sorts by the digits of the std::int64_t that KeyOf gives for an element.
template <class T, class KeyOf>
class KeyOrdering : public RecordOrdering<T, LessByKey<KeyOf>>, public RadixLoops {
  using Base = RecordOrdering<T, LessByKey<KeyOf>>;

 protected:
  using Base::typed;

 public:
  explicit KeyOrdering(KeyOf key_of) : Base{{std::move(key_of)}} {}

  void sort(void* keys, std::size_t count, void* room) const override {
    radix_sort(*this, keys, count, sizeof(T), room);
  }

  std::size_t room_to_sort(std::size_t count) const override {
    return room_to_radix_sort(count, sizeof(T));
  }

  const RadixLoops* radix_loops() const override { return this; }

  std::int64_t key(const void* element) const override {
    return this->less_.key_of(*typed(element));
  }

  KeyRange range(const void* elements, std::size_t count) const override {
    using Limits = std::numeric_limits<std::int64_t>;
    KeyRange range{Limits::max(), Limits::min()};
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t key = this->less_.key_of(typed(elements)[i]);
      range = {std::min(range.least, key), std::max(range.most, key)};
    }
    return range;
  }

  void digits(const void* elements, std::size_t count, Digit digit,
              std::uint16_t* out) const override {
    const KeyOf key_of = this->less_.key_of;
    for (std::size_t i = 0; i < count; ++i) out[i] = digit.of(key_of(typed(elements)[i]));
  }

  bool in_order(const void* elements, std::size_t count) const override {
    return std::is_sorted(typed(elements), typed(elements) + count, this->less_);
  }

  void insert(void* elements, std::size_t count) const override {
    insertion_sort(static_cast<T*>(elements), count, this->less_);
  }
};

}  // namespace xorcube::detail
