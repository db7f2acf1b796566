#include "kernels/recurrence_tile.hpp"

#include <bit>
#include <cmath>

#include "kernels/stream.hpp"
#include "kernels/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/recurrence_tile.cpp"
#include <hwy/foreach_target.h>

#include "kernels/recurrence_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {
namespace {

using Wide = LaneCube<double>;

template <class T>
struct Loader {
  const T* array;
  double* tile;

  template <class D>
  HWY_INLINE void move(D d, std::ptrdiff_t in_array, std::ptrdiff_t spacing, std::size_t in_tile,
                       std::size_t lanes) const {
    const Batch<D> batch = load_batch(d, array + in_array, spacing);
    for (std::size_t k = 0; k < batch.size(); ++k) {
      hn::StoreU(batch[k], d, tile + in_tile + k * lanes);
    }
  }
};

template <class T>
struct Storer {
  T* array;
  const double* tile;

  template <class D>
  HWY_INLINE void move(D d, std::ptrdiff_t in_array, std::ptrdiff_t spacing, std::size_t in_tile,
                       std::size_t lanes) const {
    Batch<D> batch;
    for (std::size_t k = 0; k < batch.size(); ++k) {
      batch[k] = hn::LoadU(d, tile + in_tile + k * lanes);
    }
    store_batch(batch, d, array + in_array, spacing);
  }
};

template <class Mover>
HWY_INLINE void move_strips(const Mover mover, const Strips strips) {
  constexpr std::size_t line = cache_line / sizeof *mover.array;
  const std::size_t in_lines = strips.lanes == 1 ? 0 : strips.count / line * line;
  for (std::size_t lane = 0; lane < tile_lanes; lane += lanes_of<Wide>) {
    for (std::size_t i = 0; i < in_lines; i += line) {
      const std::ptrdiff_t at = strips.first + lane * strips.spacing + i;
      for (std::size_t k = 0; k < line; k += batch_length<Wide>) {
        mover.move(Wide{}, at + k, strips.spacing, (i + k) * tile_lanes + lane, tile_lanes);
      }
    }
  }
  for (std::size_t lane = 0; lane < strips.lanes; ++lane) {
    for (std::size_t i = in_lines; i < strips.count; ++i) {
      mover.move(OneLane<double>{}, strips.first + lane * strips.spacing + i, 0,
                 i * strips.lanes + lane, 0);
    }
  }
}

template <class T>
void load_strips(const T* array, const Strips& strips, double* tile) {
  move_strips(Loader<T>{array, tile}, strips);
}

template <class T>
void store_strips(const double* tile, const Strips& strips, T* array) {
  move_strips(Storer<T>{array, tile}, strips);
}

template <class T>
double sum_magnitudes(const T* array, std::size_t count) {
  const LaneCube<T> d;
  constexpr std::size_t lanes = lanes_of<LaneCube<T>>;
  std::array sums{hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  std::size_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    prefetch_ahead(array + i, 4 * lanes * sizeof(T));
    for (std::size_t v = 0; v < 4; ++v) {
      sums[v] = hn::Add(sums[v], hn::Abs(hn::LoadU(d, array + i + v * lanes)));
    }
  }
  double total = 0;
  for (const auto& sum : sums) total += hn::GetLane(hn::SumOfLanes(d, sum));
  for (; i < count; ++i) total += std::abs(array[i]);
  return total;
}

HWY_INLINE void move_line(Traffic& traffic) {
  constexpr std::size_t line = cache_line / sizeof(double);
  const std::ptrdiff_t offset = *traffic.next++;
  __builtin_prefetch(std::bit_cast<const void*>(traffic.in + offset), 0, 2);
  if (traffic.outgoing == nullptr) return;
  for (std::size_t i = 0; i < line; i += lanes_of<Wide>) {
    hn::Stream(hn::Load(Wide{}, traffic.outgoing + i), Wide{},
               std::bit_cast<double*>(traffic.out + offset) + i);
  }
  traffic.outgoing += line;
}

HWY_INLINE void move_share(Traffic& traffic) {
  traffic.due += traffic.share;
  for (; traffic.due >= Traffic::whole_line && traffic.next != traffic.end;
       traffic.due -= Traffic::whole_line) {
    move_line(traffic);
  }
}

void finish(Traffic& traffic) {
  while (traffic.next != traffic.end) move_line(traffic);
}

/// Calls `kernel.run<N>(d, column)` on groups of N vectors that cover the columns.
template <class Kernel>
HWY_INLINE void for_columns(const Kernel kernel) {
  constexpr std::size_t lanes = lanes_of<Wide>;
  const std::size_t columns = kernel.rows.columns;
  std::size_t column = 0;
  for (; column + 4 * lanes <= columns; column += 4 * lanes) kernel.template run<4>(Wide{}, column);
  if constexpr (Kernel::any_width) {
    for (; column + lanes <= columns; column += lanes) kernel.template run<1>(Wide{}, column);
  }
  for (; column < columns; ++column) kernel.template run<1>(OneLane<double>{}, column);
}

struct SectionKernel {
  static constexpr bool any_width = true;

  std::array<double, 6> section;
  Rows rows;
  double* state;
  Traffic& shared_traffic;

  template <std::size_t N, class D>
  HWY_INLINE void run(D d, std::size_t column) const {
    const auto b0 = hn::Set(d, section[0]), b1 = hn::Set(d, section[1]);
    const auto b2 = hn::Set(d, section[2]);
    const auto a1 = hn::Set(d, section[4]), a2 = hn::Set(d, section[5]);
    std::array<hn::Vec<D>, N> next, later;
    for (std::size_t v = 0; v < N; ++v) {
      next[v] = hn::LoadU(d, state + column + v * lanes_of<D>);
      later[v] = hn::LoadU(d, state + rows.columns + column + v * lanes_of<D>);
    }
    Traffic traffic = shared_traffic;
    for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(rows.count); ++i) {
      move_share(traffic);
      double* row = rows.first + i * rows.stride + column;
      for (std::size_t v = 0; v < N; ++v) {
        const auto x = hn::LoadU(d, row + v * lanes_of<D>);
        const auto y = hn::MulAdd(b0, x, next[v]);
        hn::StoreU(y, d, row + v * lanes_of<D>);
        next[v] = hn::NegMulAdd(a1, y, hn::MulAdd(b1, x, later[v]));
        later[v] = hn::NegMulAdd(a2, y, hn::Mul(b2, x));
      }
    }
    shared_traffic = traffic;
    for (std::size_t v = 0; v < N; ++v) {
      hn::StoreU(next[v], d, state + column + v * lanes_of<D>);
      hn::StoreU(later[v], d, state + rows.columns + column + v * lanes_of<D>);
    }
  }
};

/// Parts is 1 for real numbers and 2 for complex ones.
template <std::size_t Parts, bool PerStep>
struct TapsKernel {
  static constexpr bool any_width = false;

  Taps taps;
  Rows rows;
  Traffic& shared_traffic;

  template <class D>
  using Number = std::array<hn::Vec<D>, Parts>;

  template <class D>
  HWY_INLINE Number<D> load(D d, const double* row) const {
    Number<D> number;
    for (std::size_t p = 0; p < Parts; ++p) number[p] = hn::LoadU(d, row + p * rows.columns);
    return number;
  }

  /// Adds coefficient `lag` of step i, times x, to `sum`.
  template <class D>
  HWY_INLINE void add_term(D d, std::size_t i, std::size_t lag, std::size_t column,
                           const Number<D>& x, Number<D>& sum) const {
    Number<D> a;
    if constexpr (PerStep) {
      a = load(d, taps.a + (i * taps.order + lag) * Parts * rows.columns + column);
    } else {
      for (std::size_t p = 0; p < Parts; ++p) a[p] = hn::Set(d, taps.a[lag * Parts + p]);
    }
    sum = multiply_add(a, x, sum);
  }

  /// The latest value comes last and from a register, since only it has to be waited for.
  template <std::size_t N, class D>
  HWY_INLINE void run(D d, std::size_t column) const {
    const std::size_t step = Parts * rows.columns;
    std::array<Number<D>, N> latest;
    for (std::size_t v = 0; v < N; ++v) {
      latest[v] = load(d, rows.first - step + column + v * lanes_of<D>);
    }
    Traffic traffic = shared_traffic;
    for (std::size_t i = 0; i < rows.count / Parts; ++i) {
      move_share(traffic);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < N; ++v) {
        const std::size_t own = column + v * lanes_of<D>;
        double* row = rows.first + i * step + own;
        Number<D> sum = load(d, row);
        if (taps.order > 1) {
          // Summed apart from b, whose size would otherwise set the rounding of each.
          Number<D> older;
          for (auto& part : older) part = hn::Zero(d);
          for (std::size_t lag = taps.order - 1; lag > 0; --lag) {
            add_term(d, i, lag, own, load(d, row - (lag + 1) * step), older);
          }
          for (std::size_t p = 0; p < Parts; ++p) sum[p] = hn::Add(sum[p], older[p]);
        }
        add_term(d, i, 0, own, latest[v], sum);
        for (std::size_t p = 0; p < Parts; ++p) {
          latest[v][p] = sum[p];
          hn::StoreU(sum[p], d, row + p * rows.columns);
        }
      }
    }
    shared_traffic = traffic;
  }
};

struct PeakKernel {
  static constexpr bool any_width = false;

  Rows rows;
  double* peaks;

  template <std::size_t N, class D>
  HWY_INLINE void run(D d, std::size_t column) const {
    std::array<hn::Vec<D>, N> peak;
    for (std::size_t v = 0; v < N; ++v) peak[v] = hn::LoadU(d, peaks + column + v * lanes_of<D>);
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double* row = rows.first + i * rows.stride + column;
      for (std::size_t v = 0; v < N; ++v) {
        peak[v] = hn::Max(peak[v], hn::Abs(hn::LoadU(d, row + v * lanes_of<D>)));
      }
    }
    for (std::size_t v = 0; v < N; ++v) hn::StoreU(peak[v], d, peaks + column + v * lanes_of<D>);
  }
};

void run_section(const std::array<double, 6>& section, const Rows& rows, double* state,
                 Traffic& traffic) {
  for_columns(SectionKernel{section, rows, state, traffic});
}

template <std::size_t Parts>
void run_taps_of(const Taps& taps, const Rows& rows, Traffic& traffic) {
  taps.per_step ? for_columns(TapsKernel<Parts, true>{taps, rows, traffic})
                : for_columns(TapsKernel<Parts, false>{taps, rows, traffic});
}

void run_taps(const Taps& taps, const Rows& rows, Traffic& traffic) {
  taps.complex ? run_taps_of<2>(taps, rows, traffic) : run_taps_of<1>(taps, rows, traffic);
}

void raise_peaks(const Rows& rows, double* peaks) { for_columns(PeakKernel{rows, peaks}); }

template <class T>
constexpr StripKernels<T> strip_kernels{load_strips<T>, store_strips<T>, sum_magnitudes<T>};

}  // namespace

const TileKernels* tile_table() {
  static constexpr TileKernels table{
      strip_kernels<float>, strip_kernels<double>, finish, run_section, run_taps, raise_peaks};
  return &table;
}

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace xorcube::kernels {

HWY_EXPORT(tile_table);

const TileKernels& tile_kernels() { return *HWY_DYNAMIC_DISPATCH(tile_table)(); }

}  // namespace xorcube::kernels
#endif
