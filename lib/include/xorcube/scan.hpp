// Scans along an array whose blocks lie on the ranks in rank order.
//
// `out` has the length of `in`, and is either the same range or apart from it. Elements are
// combined in the type of `out`, which may be wider. If one rank's ranges will not do, all ranks
// throw.
#pragma once

#include <memory>

#include <xorcube/cube.hpp>
#include <xorcube/detail/block_loops.hpp>

namespace xorcube {

namespace detail {

/// Exclusive if there is an `init`.
XORCUBE_API void scan(Cube& cube, const BlockLoops& loops, InputBlock in, OutputBlock out,
                      const void* init);

}  // namespace detail

/// out[i] is elements 0…i of the whole array, combined in order.
template <Input In, Output Out, OperatorOn<ElementOf<Out>> Op>
  requires detail::WidensTo<ElementOf<In>, ElementOf<Out>>
void inclusive_scan(Cube& cube, In&& in, Out&& out, Op op) {
  detail::scan(cube, detail::block_loops<ElementOf<In>, ElementOf<Out>>(op),
               detail::input_block(in), detail::output_block(out), nullptr);
}

/// out[i] is `init` and then elements 0…i−1, combined in order. All ranks pass the same `init`.
template <Input In, Output Out, InitFor<ElementOf<Out>> Init, OperatorOn<ElementOf<Out>> Op>
  requires detail::WidensTo<ElementOf<In>, ElementOf<Out>>
void exclusive_scan(Cube& cube, In&& in, Out&& out, const Init& init, Op op) {
  const auto first = static_cast<ElementOf<Out>>(init);
  detail::scan(cube, detail::block_loops<ElementOf<In>, ElementOf<Out>>(op),
               detail::input_block(in), detail::output_block(out), std::addressof(first));
}

}  // namespace xorcube
