// Reductions along an array whose blocks lie on the ranks in rank order.
#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <utility>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>

namespace xorcube {

namespace detail {

/// Multiplies `*init` by all elements, with an exponent that cannot overflow on the way.
XORCUBE_API void reduce_floating_product(Cube& cube, const BlockLoops& loops, InputBlock in,
                                         void* init);

XORCUBE_API float exact_sum(Cube& cube, std::span<const float> in);
XORCUBE_API double exact_sum(Cube& cube, std::span<const double> in);

}  // namespace detail

/// A reduce of `transform(element)`.
template <Input In, PlainData T, OperatorOn<T> Op, TransformTo<ElementOf<In>, T> Transform>
[[nodiscard]] T transform_reduce(Cube& cube, In&& in, T init, Op op, Transform transform) {
  struct Partial {
    T value;  // means nothing if empty: operators need no identity
    bool empty;
  };
  const auto loops = detail::block_loops<ElementOf<In>, T>(op, transform);
  if constexpr (detail::has_kernel<Op, T> && std::floating_point<T> &&
                detail::OperatorTraits<Op, T>::builtin == detail::Builtin::product) {
    detail::reduce_floating_product(cube, loops, detail::input_block(in), &init);
    return init;
  }

  Partial own{init, std::ranges::empty(in)};
  if (!own.empty) detail::fold_block(loops, detail::input_block(in), std::addressof(own.value));

  const Partial all = cube.allreduce(own, [&loops](Partial left, const Partial& right) {
    if (left.empty || right.empty) return left.empty ? right : left;
    detail::append_state(loops, std::addressof(left.value), std::addressof(right.value));
    return left;
  });
  if (!all.empty) detail::append_state(loops, std::addressof(init), std::addressof(all.value));
  return init;
}

/// Every rank gets `init` and then all elements, combined in order and in the type of `init`, which
/// may be wider than theirs. All ranks pass the same `init`.
template <Input In, PlainData T, OperatorOn<T> Op>
  requires detail::WidensTo<ElementOf<In>, T>
[[nodiscard]] T reduce(Cube& cube, In&& in, T init, Op op) {
  return xorcube::transform_reduce(cube, in, init, std::move(op), std::identity{});
}

/// Every rank gets the true sum, rounded once to the nearest, so it does not depend on the order of
/// the elements or on how they are spread. It is NaN if an element is, or if both infinities occur.
template <Input In>
  requires std::same_as<ElementOf<In>, float> || std::same_as<ElementOf<In>, double>
[[nodiscard]] ElementOf<In> exact_sum(Cube& cube, In&& in) {
  return detail::exact_sum(cube, std::span<const ElementOf<In>>{in});
}

}  // namespace xorcube
