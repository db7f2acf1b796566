#include "schedule/box.hpp"

#include <algorithm>
#include <utility>

namespace xorcube {

Box::Box(Slice array, std::span<const std::size_t> extents, std::span<const Range> ranges)
    : first_run_{array.part({0, 1})} {
  std::size_t stride = 1;
  for (std::size_t axis = extents.size(); axis-- > 0; stride *= extents[axis]) {
    const auto [offset, count] = ranges[axis];
    first_run_.offset += offset * stride;
    if (first_run_.count == stride) {
      first_run_.count *= count;
    } else if (count != 1) {
      repeats_.push_back({count, stride});
      runs_ *= count;
    }
  }
}

Slice Box::run(std::size_t index) const {
  Slice slice = first_run_;
  for (const auto [times, stride] : repeats_) {
    slice.offset += index % times * stride;
    index /= times;
  }
  return slice;
}

Box Box::packed_in(Slice memory) const {
  Box packed = *this;
  packed.first_run_ = memory.part({0, first_run_.count});
  std::size_t stride = first_run_.count;
  for (Repeat& repeat : packed.repeats_)
    repeat.stride = std::exchange(stride, stride * repeat.times);
  return packed;
}

void Box::list_copies(const Box& to, std::vector<Step>& steps) const {
  if (repeats_.empty()) return steps.push_back({.out = to.first_run_, .left = first_run_});

  // A step strides along one axis: the innermost that is long enough to be worth a step.
  const auto worth = [](Repeat repeat) { return std::min<std::size_t>(repeat.times, 16); };
  const auto along = std::ranges::max_element(repeats_, {}, worth) - repeats_.begin();
  const auto [times, from_stride] = repeats_[along];
  const std::size_t to_stride = to.repeats_[along].stride;
  Box from_starts = *this;
  Box to_starts = to;
  from_starts.repeats_[along].times = to_starts.repeats_[along].times = 1;

  // So few pages stay in the processor's tables until the opposite face has had its turn.
  constexpr std::size_t band = 128;
  const std::size_t length = first_run_.count;
  for (std::size_t i = 0; i < runs_ / times; ++i) {
    for (std::size_t first = 0; first < times; first += band) {
      steps.push_back(
          {.out = to_starts.run(i).part({first * to_stride, length}),
           .left = from_starts.run(i).part({first * from_stride, length}),
           .strides = {std::min(band, times - first), static_cast<std::ptrdiff_t>(to_stride),
                       static_cast<std::ptrdiff_t>(from_stride)}});
    }
  }
}

}  // namespace xorcube
