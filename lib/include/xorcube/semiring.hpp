// Linear recurrences over a user's semiring, along an array whose blocks lie on the ranks in rank
// order. The rules for the ranges are those of recurrence.hpp.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>

#include <xorcube/detail/block_loops.hpp>
#include <xorcube/recurrence.hpp>

namespace xorcube {

/// The caller vouches that `add` is associative and commutative with identity `zero`, that
/// `multiply` is associative with identity `one` and distributes over `add`, and that a product
/// with `zero` is `zero`. `multiply` need not commute. None may throw.
template <class Ring, class T>
concept SemiringOn = requires(const Ring& ring, const T& x) {
  { ring.zero() } -> std::convertible_to<T>;
  { ring.one() } -> std::convertible_to<T>;
  { ring.add(x, x) } -> std::convertible_to<T>;
  { ring.multiply(x, x) } -> std::convertible_to<T>;
};

namespace detail {

/// Steps of a recurrence, with their type erased.
struct SemiringSteps {
  std::size_t order;
  const void* a;
  bool per_step;
  const void* b;  ///< null for zeros
  std::size_t count;
};

struct SemiringLoops {
  const void* ring;
  const void* zero;
  const void* one;
  /// `state` holds the latest values, newest first. `x` may be null.
  void (*run)(const void* ring, const SemiringSteps& steps, void* state, void* x);
  /// Adds a column, times one factor on the right, to `sums`.
  void (*add_multiple)(const void* ring, const void* column, const void* factor, void* sums,
                       std::size_t count);
};

template <class T, class Ring>
void run_semiring(const void* erased, const SemiringSteps& steps, void* state, void* x) {
  const Ring& ring = *static_cast<const Ring*>(erased);
  const auto [order, a, per_step, b, count] = steps;
  const T zero = ring.zero();
  T latest = load<T>(state);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = per_step ? i * order : 0;
    T sum = b != nullptr ? load_at<T>(b, i) : zero;
    for (std::size_t lag = order - 1; lag > 0; --lag) {
      const T term = ring.multiply(load_at<T>(a, row + lag), load_at<T>(state, lag));
      detail::replace<T>(sum, ring.add(term, sum));
      detail::store_at(state, lag, lag > 1 ? load_at<T>(state, lag - 1) : latest);
    }
    detail::replace<T>(latest, ring.add(T(ring.multiply(load_at<T>(a, row), latest)), sum));
    if (x != nullptr) detail::store_at(x, i, latest);
  }
  detail::store_at(state, 0, latest);
}

template <class T, class Ring>
void add_semiring_multiple(const void* erased, const void* column, const void* factor, void* sums,
                           std::size_t count) {
  const Ring& ring = *static_cast<const Ring*>(erased);
  for (std::size_t i = 0; i < count; ++i) {
    const T term = ring.multiply(load_at<T>(column, i), load<T>(factor));
    detail::store_at<T>(sums, i, ring.add(term, load_at<T>(sums, i)));
  }
}

/// The ranges of a recurrence, with their type erased.
struct RecurrenceBlocks {
  InputBlock a;
  bool per_step;
  InputBlock b;
  InputBlock initial;
  OutputBlock x;
};

XORCUBE_API void solve_in_semiring(Cube& cube, const SemiringLoops& loops,
                                   const RecurrenceBlocks& blocks);

}  // namespace detail

/// Solves x[i] = a[0]⊗x[i−1] ⊕ … ⊕ a[m−1]⊗x[i−m] ⊕ b[i], where `initial` is x[−1], …, x[−m].
template <Input B, OutputFor<B> X, SemiringOn<ElementOf<B>> Ring>
void solve_recurrence(Cube& cube, Coefficients<ElementOf<B>> a, B&& b,
                      std::span<const ElementOf<B>> initial, X&& x, const Ring& ring) {
  using T = ElementOf<B>;
  const T zero = ring.zero();
  const T one = ring.one();
  detail::solve_in_semiring(
      cube,
      {std::addressof(ring), std::addressof(zero), std::addressof(one),
       &detail::run_semiring<T, Ring>, &detail::add_semiring_multiple<T, Ring>},
      {detail::input_block(a.values), a.per_step, detail::input_block(b),
       detail::input_block(initial), detail::output_block(x)});
}

}  // namespace xorcube
