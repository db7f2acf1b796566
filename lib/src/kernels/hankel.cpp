// A tile of sums stays in registers while n runs: each step broadcasts one weight for each row and
// loads the samples one place further on. Unlike a general matrix product it packs only the
// weights, and all that it reads lies in the first-level cache.
#include "kernels/hankel.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/hankel.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using D = hn::CappedTag<double, hankel_padding>;
using Vector = hn::Vec<D>;
constexpr std::size_t lanes = hn::MaxLanes(D{});

/// The terms whose weights are held at once. It also bounds the chains of rounded additions.
constexpr std::size_t chunk_terms = 512;
/// A line more than that, so that the rows fall into different cache sets.
constexpr std::size_t weight_stride = chunk_terms + hankel_padding;

/// Enough sums to hide the latency of a multiply-add, and few enough for 16 registers.
template <std::size_t Rows>
constexpr std::size_t widest_tile = Rows == 1   ? 8
                                    : Rows == 2 ? 4
                                                : 3;

struct Chunk {
  const double* weights;
  const double* samples;
  std::size_t terms;
  const HankelRow* rows;
  /// The columns that every row wants.
  std::size_t shared_begin;
  std::size_t shared_end;
  bool first;
  bool divides;
};

template <std::size_t Rows>
HWY_INLINE void weigh(const double* common, const HankelRow* rows, std::size_t first,
                      std::size_t terms, double* HWY_RESTRICT weights) {
  const D d;
  std::array<const double*, Rows> factors;
  for (std::size_t r = 0; r < Rows; ++r) factors[r] = rows[r].factors + first;
  for (std::size_t n = 0; n < terms; n += lanes) {
    const Vector shared = common != nullptr ? hn::LoadU(d, common + first + n) : hn::Set(d, 1);
#pragma GCC unroll 4
    for (std::size_t r = 0; r < Rows; ++r) {
      hn::Store(hn::Mul(shared, hn::LoadU(d, factors[r] + n)), d, weights + r * weight_stride + n);
    }
  }
}

/// The next panel's sums usually follow this one's last row. With few terms, the tiles would
/// otherwise wait for that memory.
HWY_INLINE void prefetch(const HankelRow& last, std::size_t skipped, std::size_t count) {
  const auto next = reinterpret_cast<std::uintptr_t>(last.sums + (last.end - last.begin));
  for (std::size_t i = 0; i < count; i += 8) {
    __builtin_prefetch(std::bit_cast<const void*>(next + (skipped + i) * sizeof(double)), 1);
  }
}

/// Adds to what earlier chunks left, and divides after the last.
template <class Tag>
HWY_INLINE void settle(Tag d, hn::Vec<Tag> sum, const Chunk& chunk, double divisor, double* out) {
  if (!chunk.first) sum = hn::Add(sum, hn::LoadU(d, out));
  if (chunk.divides) sum = hn::Div(sum, hn::Set(d, divisor));
  hn::StoreU(sum, d, out);
}

/// For a tile that overhangs some row. `tile` has `rows` rows of `width` sums, from `column` on.
XORCUBE_OUT_OF_LINE void settle_ragged(const Chunk& chunk, const double* tile, std::size_t rows,
                                       std::size_t column, std::size_t width) {
  const hn::CappedTag<double, 1> one;
  for (std::size_t r = 0; r < rows; ++r, tile += width) {
    const HankelRow row = chunk.rows[r];
    const std::size_t end = std::min(row.end, column + width);
    std::size_t c = std::max(row.begin, column);
    for (; c + lanes <= end; c += lanes) {
      settle(D{}, hn::LoadU(D{}, tile + (c - column)), chunk, row.divisor,
             row.sums + (c - row.begin));
    }
    for (; c < end; ++c) {
      settle(one, hn::Set(one, tile[c - column]), chunk, row.divisor, row.sums + (c - row.begin));
    }
  }
}

template <std::size_t Rows, std::size_t Vectors>
HWY_INLINE void add_term(const double* weights, const double* samples,
                         std::array<Vector, Rows * Vectors>& sums) {
#pragma GCC unroll 12
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    sums[i] = hn::MulAdd(hn::Set(D{}, weights[i / Vectors * weight_stride]),
                         hn::LoadU(D{}, samples + i % Vectors * lanes), sums[i]);
  }
}

template <std::size_t Rows, std::size_t Vectors>
HWY_INLINE void multiply_tile(const Chunk& chunk, std::size_t column) {
  const D d;
  constexpr std::size_t width = Vectors * lanes;
  constexpr std::size_t count = Rows * Vectors;
  std::array<Vector, count> sums;
#pragma GCC unroll 12
  for (std::size_t i = 0; i < count; ++i) sums[i] = hn::Zero(d);

  const double* const samples = chunk.samples + column;
  std::size_t n = 0;
  if constexpr (count <= 4) {
    // So few sums would wait for themselves, unless the odd terms had their own.
    std::array<Vector, count> odd = sums;
    for (; n + 2 <= chunk.terms; n += 2) {
      add_term<Rows, Vectors>(chunk.weights + n, samples + n, sums);
      add_term<Rows, Vectors>(chunk.weights + n + 1, samples + n + 1, odd);
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) sums[i] = hn::Add(sums[i], odd[i]);
    if (n < chunk.terms) add_term<Rows, Vectors>(chunk.weights + n, samples + n, sums);
  } else {
#pragma GCC unroll 2
    for (; n < chunk.terms; ++n) add_term<Rows, Vectors>(chunk.weights + n, samples + n, sums);
  }

  if (column < chunk.shared_begin || column + width > chunk.shared_end) {
    HWY_ALIGN double tile[Rows * width];
#pragma GCC unroll 12
    for (std::size_t i = 0; i < count; ++i) hn::Store(sums[i], d, tile + i * lanes);
    return settle_ragged(chunk, tile, Rows, column, width);
  }
#pragma GCC unroll 4
  for (std::size_t r = 0; r < Rows; ++r) {
    const HankelRow row = chunk.rows[r];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < Vectors; ++v) {
      settle(d, sums[r * Vectors + v], chunk, row.divisor,
             row.sums + (column - row.begin) + v * lanes);
    }
  }
}

template <std::size_t Rows, std::size_t Vectors = widest_tile<Rows>>
HWY_INLINE void multiply_tile_of(std::size_t vectors, const Chunk& chunk, std::size_t column) {
  if constexpr (Vectors > 1) {
    if (vectors < Vectors) return multiply_tile_of<Rows, Vectors - 1>(vectors, chunk, column);
  }
  multiply_tile<Rows, Vectors>(chunk, column);
}

template <std::size_t Rows>
HWY_INLINE void multiply_rows(const HankelPanel& panel, const HankelRow* rows) {
  HWY_ALIGN double weights[Rows * weight_stride];
  Chunk chunk{weights, panel.samples, 0, rows, rows->begin, rows->end, true, true};
  std::size_t begin = rows->begin;
  std::size_t end = rows->end;
  bool has_divisor = rows->divisor != 1;
  for (std::size_t r = 1; r < Rows; ++r) {
    begin = std::min(begin, rows[r].begin);
    end = std::max(end, rows[r].end);
    has_divisor = has_divisor || rows[r].divisor != 1;
    chunk.shared_begin = std::max(chunk.shared_begin, rows[r].begin);
    chunk.shared_end = std::min(chunk.shared_end, rows[r].end);
  }

  for (std::size_t done = 0; done == 0 || done < panel.terms; done += chunk_terms) {
    chunk.samples = panel.samples + done;
    chunk.terms = std::min(chunk_terms, panel.terms - done);
    chunk.first = done == 0;
    chunk.divides = has_divisor && done + chunk.terms == panel.terms;
    weigh<Rows>(panel.common, rows, done, chunk.terms, weights);
    for (std::size_t column = begin; column < end;) {
      // The last two tiles are about equally wide, since a narrow one waits for its own sums.
      constexpr std::size_t widest = widest_tile<Rows>;
      const std::size_t left = (end - column + lanes - 1) / lanes;
      const std::size_t vectors = left <= widest ? left : std::min(widest, (left + 1) / 2);
      prefetch(rows[Rows - 1], Rows * (column - begin), Rows * widest * lanes);
      multiply_tile_of<Rows>(vectors, chunk, column);
      column += vectors * lanes;
    }
  }
}

}  // namespace

void multiply_panel(const HankelPanel& panel) {
  const HankelRow* const rows = panel.rows.data();
  const std::size_t count = panel.rows.size();
  if (count == panel_rows) return multiply_rows<panel_rows>(panel, rows);
  if (count >= 2) multiply_rows<2>(panel, rows);
  if (count % 2 == 1) multiply_rows<1>(panel, rows + count - 1);
}

void multiply_arrays(const double* left, const double* right, double scale, std::size_t count,
                     double* out) {
  const D d;
  for (std::size_t n = 0; n < count; n += lanes) {
    const Vector product = hn::Mul(hn::LoadU(d, left + n), hn::LoadU(d, right + n));
    hn::StoreU(hn::Mul(product, hn::Set(d, scale)), d, out + n);
  }
}

std::size_t count_lanes() { return lanes; }

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(multiply_panel);
HWY_EXPORT(multiply_arrays);
HWY_EXPORT(count_lanes);

void multiply_hankel(const HankelPanel& panel) { HWY_DYNAMIC_DISPATCH(multiply_panel)(panel); }

void multiply(const double* left, const double* right, double scale, std::size_t count,
              double* out) {
  HWY_DYNAMIC_DISPATCH(multiply_arrays)(left, right, scale, count, out);
}

std::size_t hankel_lanes() { return HWY_DYNAMIC_DISPATCH(count_lanes)(); }

}  // namespace xorcube::kernels
#endif
