#include "array/block_scanner.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "array/small_buffer.hpp"
#include "kernels/scan.hpp"
#include "kernels/stream.hpp"

namespace xorcube::array {
namespace {

using detail::InputBlock;
using detail::Number;

/// Narrow input is widened this much at a time, within the first cache.
constexpr std::size_t tile_bytes = 4096;

/// Multiplies in a plain double for as long as that stays well within range.
template <class T>
void multiply_by_each(kernels::Gain& gain, const void* factors, std::size_t count) {
  double product = 1;
  for (const T factor : std::span{static_cast<const T*>(factors), count}) {
    const double next = product * factor;
    if (std::abs(next) > 0x1p-900 && std::abs(next) < 0x1p900) {
      product = next;
    } else {
      gain.multiply(std::exchange(product, 1));
      gain.multiply(factor);
    }
  }
  gain.multiply(product);
}

template <class T>
void scale_as(void* state, const kernels::Gain& gain) {
  detail::store_at(state, 0, static_cast<T>(gain.times(detail::load<T>(state))));
}

}  // namespace

BlockScanner::BlockScanner(const detail::BlockLoops& loops)
    : loops_(loops), vectorised_(loops.fold == nullptr) {
  if (!vectorised_) return;
  const auto& row = kernels::scan_table()[static_cast<std::size_t>(loops.builtin)];
  loops_.fold = row[static_cast<std::size_t>(loops.number)].fold;
  loops_.scan = row[static_cast<std::size_t>(loops.number)].scan;
}

/// Calls `visit(elements, offset, count)` on the whole block, in the type of the state.
template <class Visit>
void BlockScanner::for_each_tile(InputBlock in, Visit visit) const {
  if (loops_.convert == nullptr) return visit(in.data, 0, in.count);
  const std::size_t length = std::max<std::size_t>(tile_bytes / state_size(), 1);
  SmallBuffer<tile_bytes> tile{length * state_size()};
  for (std::size_t offset = 0; offset < in.count; offset += length) {
    const InputBlock narrow = part(in, offset, std::min(length, in.count - offset));
    loops_.convert(narrow.data, tile.data(), narrow.count);
    visit(tile.data(), offset, narrow.count);
  }
}

void BlockScanner::start(InputBlock in, void* state) const {
  if (loops_.convert != nullptr) return loops_.convert(in.data, state, 1);
  std::memcpy(state, in.data, state_size());
}

void BlockScanner::fold(InputBlock in, void* state) const {
  start(in, state);
  for_each_tile(part(in, 1, in.count - 1), [&](const void* tile, std::size_t, std::size_t count) {
    loops_.fold(loops_.op, state, tile, count);
  });
}

void BlockScanner::append(void* left, const void* right) const {
  loops_.fold(loops_.op, left, right, 1);
}

void BlockScanner::scan_cached(void* state, InputBlock in, void* out, bool exclusive) const {
  for_each_tile(in, [&](const void* tile, std::size_t offset, std::size_t count) {
    loops_.scan(loops_.op, state, tile, static_cast<std::byte*>(out) + offset * state_size(), count,
                exclusive);
  });
}

void BlockScanner::scan(void* state, InputBlock in, void* out, bool exclusive) const {
  if (!vectorised_ || !kernels::worth_streaming(in.count * state_size()) || in.data == out) {
    return scan_cached(state, in, out, exclusive);
  }
  kernels::stream_tiles(out, in.count, state_size(),
                        [&](std::size_t offset, std::size_t count, void* tile) {
                          const InputBlock next = part(in, offset, count);
                          kernels::prefetch_ahead(next.data, count * in.element_size);
                          scan_cached(state, next, tile, exclusive);
                        });
}

bool BlockScanner::needs_gain() const {
  return loops_.builtin == detail::Builtin::product &&
         (loops_.number == Number::f32 || loops_.number == Number::f64);
}

kernels::Gain BlockScanner::product(InputBlock in) const {
  const auto multiply =
      loops_.number == Number::f32 ? multiply_by_each<float> : multiply_by_each<double>;
  kernels::Gain gain;
  for_each_tile(
      in, [&](const void* tile, std::size_t, std::size_t count) { multiply(gain, tile, count); });
  return gain;
}

void BlockScanner::scale(void* state, const kernels::Gain& gain) const {
  (loops_.number == Number::f32 ? scale_as<float> : scale_as<double>)(state, gain);
}

void BlockScanner::start_product(void* state) const {
  if (loops_.number == Number::f32) return detail::store_at(state, 0, 1.0F);
  detail::store_at(state, 0, 1.0);
}

}  // namespace xorcube::array
