#include "array/block_scanner.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "array/small_buffer.hpp"
#include "kernels/rearrange.hpp"
#include "kernels/stream.hpp"

namespace xorcube::array {
namespace {

using detail::InputBlock;
using detail::Number;
using kernels::Gain;

/// Input is transformed or reversed this much at a time, within the first cache.
constexpr std::size_t tile_bytes = 4096;

/// Multiplies in a plain double for as long as that stays well within range.
template <class T>
void multiply_by_each(Gain& gain, const void* factors, std::size_t count) {
  double product = 1;
  for (const T factor : std::span{static_cast<const T*>(factors), count}) {
    const double next = product * factor;
    if (std::abs(next) > 0x1p-900 && std::abs(next) < 0x1p900) {
      product = next;
    } else {
      gain *= Gain{std::exchange(product, 1)} * Gain{factor};
    }
  }
  gain *= Gain{product};
}

template <class T>
void scale_as(void* state, const void* init, const Gain& gain) {
  detail::store_at(state, 0,
                   static_cast<T>(gain.times(init != nullptr ? detail::load<T>(init) : 1)));
}

}  // namespace

BlockScanner::BlockScanner(const detail::BlockLoops& loops, Direction direction)
    : loops_(loops), backward_(direction == Direction::backward) {
  if (loops.fold != nullptr) return;
  const auto& row = kernels::scan_table()[static_cast<std::size_t>(loops.builtin)];
  kernels_ = &row[static_cast<std::size_t>(loops.number)];
  loops_.fold = kernels_->fold;
  loops_.scan = kernels_->scan;
  loops_.scan_segments = kernels_->scan_segments;
}

/// Calls `visit(states, offset)` on the whole block, in the order of travel. Backward, `states` is
/// a reversed copy that may be overwritten, of at most tile_bytes elements.
template <class Visit>
void BlockScanner::for_each_tile(InputBlock in, bool backward, Visit visit) const {
  if (loops_.convert == nullptr && !backward) return visit(in, 0);
  const std::size_t length = std::max<std::size_t>(tile_bytes / state_size(), 1);
  SmallBuffer<tile_bytes> converted{length * state_size()};
  SmallBuffer<tile_bytes> reversed{length * state_size()};
  for (std::size_t done = 0; done < in.count; done += length) {
    const std::size_t count = std::min(length, in.count - done);
    const std::size_t offset = backward ? in.count - done - count : done;
    InputBlock tile = part(in, offset, count);
    if (loops_.convert != nullptr) {
      loops_.convert(loops_.transform, tile.data, converted.data(), count);
      tile = {converted.data(), count, state_size()};
    }
    if (backward) {
      kernels::reverse(tile, reversed.data());
      tile.data = reversed.data();
    }
    visit(tile, offset);
  }
}

void BlockScanner::start(InputBlock in, void* state) const {
  const void* first = part(in, backward_ ? in.count - 1 : 0, 1).data;
  if (loops_.convert != nullptr) return loops_.convert(loops_.transform, first, state, 1);
  std::memcpy(state, first, state_size());
}

void BlockScanner::fold(InputBlock in, void* state) const {
  start(in, state);
  // The kernels' operators commute, so they need no reversed copy.
  for_each_tile(
      part(in, backward_ ? 0 : 1, in.count - 1), backward_ && kernels_ == nullptr,
      [&](InputBlock tile, std::size_t) { loops_.fold(loops_.op, state, tile.data, tile.count); });
}

void BlockScanner::combine(void* left, const void* right) const {
  loops_.fold(loops_.op, left, right, 1);
}

bool BlockScanner::is_one_kernel(const Run& run) const {
  return kernels_ != nullptr && loops_.convert == nullptr && run.flags == nullptr;
}

void BlockScanner::scan_directly(void* state, const Run& run) const {
  if (run.flags == nullptr) {
    return loops_.scan(loops_.op, state, run.in.data, run.out, run.in.count, run.init != nullptr);
  }
  loops_.scan_segments(loops_.op, state, run.in.data, run.flags, run.out, run.in.count, run.init);
}

void BlockScanner::scan_forward(void* state, const Run& run) const {
  if (loops_.convert == nullptr) return scan_directly(state, run);
  for_each_tile(run.in, false, [&](InputBlock tile, std::size_t offset) {
    Run piece =
        part(run, offset, tile.count, static_cast<std::byte*>(run.out) + offset * state_size());
    piece.in = tile;
    scan_directly(state, piece);
  });
}

void BlockScanner::scan_backward(void* state, const Run& run) const {
  if (is_one_kernel(run)) {
    return kernels_->scan_backward(nullptr, state, run.in.data, run.out, run.in.count,
                                   run.init != nullptr);
  }
  std::array<std::uint8_t, tile_bytes> flags;
  for_each_tile(run.in, true, [&](InputBlock tile, std::size_t offset) {
    if (run.flags != nullptr) kernels::reverse({run.flags + offset, tile.count, 1}, flags.data());
    scan_directly(state, {tile, const_cast<void*>(tile.data),
                          run.flags != nullptr ? flags.data() : nullptr, run.init});
    kernels::reverse(tile, static_cast<std::byte*>(run.out) + offset * state_size());
  });
}

void BlockScanner::scan(void* state, const Run& run) const {
  const auto scan_in_cache = [&](const Run& piece) {
    backward_ ? scan_backward(state, piece) : scan_forward(state, piece);
  };
  if (kernels_ == nullptr || (is_one_kernel(run) && kernels_->streams) ||
      !kernels::worth_streaming(run.in.count * state_size()) || run.in.data == run.out) {
    return scan_in_cache(run);
  }
  const Direction direction = backward_ ? Direction::backward : Direction::forward;
  const auto produce = [&](std::size_t offset, std::size_t count, void* tile) {
    const Run next = part(run, offset, count, tile);
    kernels::prefetch_ahead(next.in.data, count * next.in.element_size, direction);
    scan_in_cache(next);
  };
  kernels::stream_tiles(run.out, run.in.count, state_size(), produce, direction);
}

bool BlockScanner::needs_gain() const {
  return loops_.builtin == detail::Builtin::product &&
         (loops_.number == Number::f32 || loops_.number == Number::f64);
}

void BlockScanner::summarise(InputBlock in, void* summary) const {
  if (!needs_gain()) return fold(in, summary);
  const auto multiply =
      loops_.number == Number::f32 ? multiply_by_each<float> : multiply_by_each<double>;
  Gain gain;
  for_each_tile(in, false,
                [&](InputBlock tile, std::size_t) { multiply(gain, tile.data, tile.count); });
  detail::store_at(summary, 0, gain);
}

void BlockScanner::append(void* left, const void* right) const {
  if (!needs_gain()) return combine(left, right);
  detail::store_at(left, 0, detail::load<Gain>(left) * detail::load<Gain>(right));
}

void BlockScanner::resume(void* state, const void* init, const void* summary) const {
  if (needs_gain()) {
    const auto scale = loops_.number == Number::f32 ? scale_as<float> : scale_as<double>;
    return scale(state, init, detail::load<Gain>(summary));
  }
  std::memmove(state, init != nullptr ? init : summary, state_size());
  if (init != nullptr) combine(state, summary);
}

}  // namespace xorcube::array
