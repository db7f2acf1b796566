// Normal algorithms: all ranks exchange across one dimension of the cube at a time. The caller says
// what happens when two partners meet, and the library moves the data.
//
// Where the ranks do not fill the cube, the missing corners start with no item, and other ranks
// play them. When an empty corner meets an item, it takes a copy and the step is not called. So a
// reduction, a scan or a broadcast is right on any number of ranks.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <xorcube/cube.hpp>
#include <xorcube/detail/normal_call.hpp>
#include <xorcube/meeting.hpp>

namespace xorcube {

/// `step(low, high, meeting)` gives an element of the new item of `meeting.corner`, from those of
/// the lower and the higher of the two partners.
template <class Step, class T>
concept ElementStep =
    requires(const Step& step, const T& x) { static_cast<T>(step(x, x, Meeting{})); };

/// `step(low, high, out, meeting)` writes all of the new block to `out`, which overlaps neither.
template <class Step, class T>
concept BlockStep = requires(const Step& step, std::span<const T> block, std::span<T> out) {
  step(block, block, out, Meeting{});
};

template <class Step, class T>
concept NormalStep = ElementStep<Step, T> || BlockStep<Step, T>;

struct NormalOptions {
  /// Dimension j is visited if bit j is set.
  unsigned dimensions = ~0U;
  /// Use only the edges of cube-connected cycles. The result is the same.
  bool on_cycles = false;
};

namespace detail {

enum class Pass : std::uint8_t { ascend, descend };

XORCUBE_API void run_normal(Cube& cube, Pass pass, Call& call, bool whole_blocks,
                            NormalOptions options);

template <class In, class Out, class Step>
void run_normal(Cube& cube, Pass pass, In&& in, Out&& out, const Step& step,
                NormalOptions options) {
  using T = ElementOf<In>;
  Call call = describe(Operation::allreduce, in, out, {});
  call.combiner.op = std::addressof(step);
  if constexpr (ElementStep<Step, T>) {
    call.combiner.loop = &step_on_elements<T, Step>;
  } else {
    call.combiner.loop = &step_on_blocks<T, Step>;
  }
  run_normal(cube, pass, call, !ElementStep<Step, T>, options);
}

}  // namespace detail

/// Takes the step in dimensions 0, 1, 2 and so on. Collective, with blocks of one length on all
/// ranks; `out` may overlap `in`.
template <Input In, OutputFor<In> Out, NormalStep<ElementOf<In>> Step>
void ascend(Cube& cube, In&& in, Out&& out, Step step, NormalOptions options = {}) {
  detail::run_normal(cube, detail::Pass::ascend, in, out, step, options);
}

/// The same from the highest dimension down.
template <Input In, OutputFor<In> Out, NormalStep<ElementOf<In>> Step>
void descend(Cube& cube, In&& in, Out&& out, Step step, NormalOptions options = {}) {
  detail::run_normal(cube, detail::Pass::descend, in, out, step, options);
}

// One item per rank

template <PlainData T, ElementStep<T> Step>
[[nodiscard]] T ascend(Cube& cube, T item, Step step, NormalOptions options = {}) {
  T result = item;
  detail::run_normal(cube, detail::Pass::ascend, std::span{std::addressof(item), 1},
                     std::span{std::addressof(result), 1}, step, options);
  return result;
}

template <PlainData T, ElementStep<T> Step>
[[nodiscard]] T descend(Cube& cube, T item, Step step, NormalOptions options = {}) {
  T result = item;
  detail::run_normal(cube, detail::Pass::descend, std::span{std::addressof(item), 1},
                     std::span{std::addressof(result), 1}, step, options);
  return result;
}

}  // namespace xorcube
