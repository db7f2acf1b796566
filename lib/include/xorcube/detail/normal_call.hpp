// A step of ascend or descend with its types erased.
#pragma once

#include <cstddef>
#include <span>

#include <xorcube/detail/combiner.hpp>
#include <xorcube/meeting.hpp>

namespace xorcube::detail {

/// What the loops below get as their operator.
struct StepAtMeeting {
  const void* step;
  Meeting meeting;
};

template <class T, class Step>
void step_on_elements(const void* op, void* out, const void* low, const void* high,
                      std::size_t count) {
  const auto& at = *static_cast<const StepAtMeeting*>(op);
  const auto combine = [&step = *static_cast<const Step*>(at.step), meeting = at.meeting](
                           const T& a, const T& b) { return step(a, b, meeting); };
  combine_loop<T, decltype(combine)>(&combine, out, low, high, count);
}

template <class T, class Step>
void step_on_blocks(const void* op, void* out, const void* low, const void* high,
                    std::size_t count) {
  static_assert(alignof(T) <= 64, "blocks are aligned to a cache line, and no further");
  const auto& at = *static_cast<const StepAtMeeting*>(op);
  (*static_cast<const Step*>(at.step))(std::span{static_cast<const T*>(low), count},
                                       std::span{static_cast<const T*>(high), count},
                                       std::span{static_cast<T*>(out), count}, at.meeting);
}

}  // namespace xorcube::detail
