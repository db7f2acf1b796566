// Scans along an array whose blocks lie on the ranks in rank order.
//
// `out` has the length of `in`, and is either the same range or apart from it. Elements are
// combined in the type of `out`, which may be wider. If one rank's ranges will not do, all ranks
// throw.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>
#include <xorcube/direction.hpp>
#include <xorcube/flags.hpp>

namespace xorcube {

/// The operator of a copy-scan, which fills each segment with its first element.
inline constexpr detail::CopyFirst copy_first{};

struct ScanOptions {
  /// The scan starts afresh at each flagged element, in either direction.
  std::optional<Flags> segments = std::nullopt;
  /// The same on all ranks.
  Direction direction = Direction::forward;
};

namespace detail {

/// Exclusive if there is an `init`.
XORCUBE_API void scan(Cube& cube, const BlockLoops& loops, InputBlock in, OutputBlock out,
                      const void* init, const ScanOptions& options);

}  // namespace detail

/// An inclusive_scan of `transform(element)`. It may be called twice for an element.
template <Input In, Output Out, OperatorOn<ElementOf<Out>> Op,
          TransformTo<ElementOf<In>, ElementOf<Out>> Transform>
void transform_inclusive_scan(Cube& cube, In&& in, Out&& out, Op op, Transform transform,
                              const ScanOptions& options = {}) {
  detail::scan(cube, detail::block_loops<ElementOf<In>, ElementOf<Out>>(op, transform),
               detail::input_block(in), detail::output_block(out), nullptr, options);
}

/// An exclusive_scan of `transform(element)`. It may be called twice for an element.
template <Input In, Output Out, InitFor<ElementOf<Out>> Init, OperatorOn<ElementOf<Out>> Op,
          TransformTo<ElementOf<In>, ElementOf<Out>> Transform>
void transform_exclusive_scan(Cube& cube, In&& in, Out&& out, const Init& init, Op op,
                              Transform transform, const ScanOptions& options = {}) {
  const auto first = static_cast<ElementOf<Out>>(init);
  detail::scan(cube, detail::block_loops<ElementOf<In>, ElementOf<Out>>(op, transform),
               detail::input_block(in), detail::output_block(out), std::addressof(first), options);
}

/// out[i] is elements 0…i of the whole array, combined in order.
template <Input In, Output Out, OperatorOn<ElementOf<Out>> Op>
  requires detail::WidensTo<ElementOf<In>, ElementOf<Out>>
void inclusive_scan(Cube& cube, In&& in, Out&& out, Op op, const ScanOptions& options = {}) {
  xorcube::transform_inclusive_scan(cube, in, out, std::move(op), std::identity{}, options);
}

/// out[i] is `init` and then elements 0…i−1, combined in order. Every segment starts from `init`,
/// which is the same on all ranks.
template <Input In, Output Out, InitFor<ElementOf<Out>> Init, OperatorOn<ElementOf<Out>> Op>
  requires detail::WidensTo<ElementOf<In>, ElementOf<Out>>
void exclusive_scan(Cube& cube, In&& in, Out&& out, const Init& init, Op op,
                    const ScanOptions& options = {}) {
  xorcube::transform_exclusive_scan(cube, in, out, init, std::move(op), std::identity{}, options);
}

}  // namespace xorcube
