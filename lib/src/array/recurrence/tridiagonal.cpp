// Rows merge in pairs into tiles, tiles into blocks, and blocks up a binomial tree of ranks; then
// the unknowns are found in the reverse order. A tile is reduced a second time for that, which
// costs less than keeping its eliminations in memory. No rows are exchanged, so the result is
// trusted only if every pivot stands clear of rounding, the residual is small, and the solution is
// more than what rounding left of terms that cancel.
#include <xorcube/tridiagonal.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include <xorcube/together.hpp>

#include "array/recurrence/common.hpp"
#include "array/recurrence/tridiagonal_segment.hpp"

namespace xorcube::array {
namespace {

constexpr std::string_view call = "solve_tridiagonal";
constexpr std::size_t tile_length = 128;
constexpr double tolerated_residual = 1024 * roundoff;

/// The unknown before a run, and the run's last.
using Ends = std::array<double, 2>;

/// Reduces and expands across the ranks, some of which may have no rows.
Ends solve_across_ranks(Cube& cube, std::optional<Segment<double>> own, bool& pivots_hold) {
  const auto send = [&](int peer, const auto& value) {
    const auto bytes = std::as_bytes(std::span{&value, 1});
    cube.transfer(bytes, std::array{Message{peer, 0, bytes.size()}}, std::span<std::byte>{}, {});
  };
  const auto receive = [&](int peer, auto& value) {
    const auto bytes = std::as_writable_bytes(std::span{&value, 1});
    cube.transfer(bytes.first(0), {}, bytes, std::array{Message{peer, 0, bytes.size()}});
  };

  const int rank = cube.rank();
  std::vector<Unknown<double>> middles;
  for (int stride = 1; (rank & stride) == 0 && rank + stride < cube.size(); stride *= 2) {
    std::optional<Segment<double>> right;
    receive(rank + stride, right);
    middles.push_back(right ? Unknown<double>{1, 0, 0} : Unknown<double>{0, 1, 0});
    if (right) own = own ? merge(*own, *right, middles.back()) : *right;
  }

  Ends ends{};
  if (rank == 0) {
    // One more row, x = 0, makes the last pivot like any other.
    Unknown<double> last{};
    const Segment all = merge(*own, Segment<double>::of({0, 1, 0, 0}), last);
    ends[1] = last.constant;
    pivots_hold = !std::isnan(all.diagonal_noise);
  } else {
    const int parent = rank & (rank - 1);
    send(parent, own);
    receive(parent, ends);
  }
  for (; !middles.empty(); middles.pop_back()) {
    const double middle = middles.back()(ends[0], ends[1]);
    send(rank + (1 << (middles.size() - 1)), Ends{middle, ends[1]});
    ends[1] = middle;
  }
  return ends;
}

/// A row's residual, short of the term of the next unknown.
template <class V>
struct OpenRow {
  V residual{};
  V upper{};
  V scale{};  // 0 where there is no row

  static OpenRow of(const Row<V>& row, V x_before, V x) {
    return {row.lower * x_before + row.diagonal * x - row.rhs, row.upper, row.scale()};
  }

  /// The whole residual, in proportion to the row.
  V close(V x_after) const { return magnitude(residual + upper * x_after) / scale; }
};

/// The largest residual in proportion to its row, and the largest unknown.
struct Residual {
  double worst = 0;
  double largest_x = 0;
  double shortfall = 0;  ///< positive if some row is not diagonally dominant

  void close(const OpenRow<double>& row, double x_after) {
    if (row.scale != 0) worst = max(worst, row.close(x_after));
    largest_x = max(largest_x, std::abs(x_after));
  }
};

/// Two tiles of one length, for the two lanes of a Pair. They may be the same tile.
struct Twins {
  std::array<std::size_t, 2> tiles;
  std::size_t length;

  std::size_t next() const { return tiles[1] + 1; }
  std::size_t lanes() const { return next() - tiles[0]; }
};

template <class T>
class Solver {
 public:
  Solver(Cube& cube, const detail::TridiagonalRows<T>& given, std::uint64_t total)
      : cube_(cube),
        given_(given),
        count_(given.rhs.size()),
        first_(cube.exscan(std::uint64_t{count_}, std::uint64_t{0}, std::plus{})),
        ends_the_system_(first_ + count_ == total),
        tiles_((count_ + tile_length - 1) / tile_length),
        seams_(tiles_ + 1) {}

  /// Finds the unknowns between the tiles. Returns false on some rank if a pivot was lost.
  bool eliminate() {
    std::vector<Segment<double>> tiles;
    tiles.reserve(tiles_);
    for (Twins twins = twins_from(0); twins.length > 0; twins = twins_from(twins.next())) {
      const auto [first, last, first_noise, diagonal_noise] = reduce_twins(twins);
      for (std::size_t l = 0; l < twins.lanes(); ++l) {
        tiles.push_back({{first.before[l], first.last[l], first.constant[l]},
                         {last.lower[l], last.diagonal[l], last.upper[l], last.rhs[l]},
                         first_noise[l],
                         diagonal_noise[l]});
      }
    }
    std::vector<Unknown<double>> middles(tiles_);
    std::optional<Segment<double>> block;
    const auto tile_at = [&](std::size_t t) { return tiles[t]; };
    if (tiles_ > 0) block = reduce(tiles_, tile_at, tiles.data(), middles.data());

    bool pivots_hold = true;
    const Ends ends = solve_across_ranks(cube_, block, pivots_hold);
    seams_.front() = ends[0];
    seams_.back() = ends[1];
    if (tiles_ > 0) expand(tiles_, middles.data(), seams_.data());
    return pivots_hold;
  }

  /// Finds all the unknowns, and writes them unless `x` is null. Collective.
  Residual substitute(T* x) {
    Residual residual;
    OpenRow<double> open;
    double x_first = 0;
    for (Twins twins = twins_from(0); twins.length > 0; twins = twins_from(twins.next())) {
      const OpenRow<Pair> last = solve_twins(twins, residual);
      if (twins.tiles[0] == 0) x_first = found_[1][0];
      for (std::size_t l = 0; l < twins.lanes(); ++l) {
        residual.close(open, found_[1][l]);
        open = {last.residual[l], last.upper[l], last.scale[l]};
        for (std::size_t i = 0; x != nullptr && i < twins.length; ++i) {
          x[twins.tiles[l] * tile_length + i] = static_cast<T>(found_[i + 1][l]);
        }
      }
    }
    const auto latest = [](auto left, auto right) { return right.scale != 0 ? right : left; };
    const OpenRow<double> before = cube_.exscan(open, OpenRow<double>{}, latest);
    if (count_ > 0) residual.close(before, x_first);
    if (ends_the_system_) residual.close(open, 0);
    return residual;
  }

  /// The largest unknown once the right-hand sides have random weights, which they keep.
  /// Collective.
  double largest_shadow() {
    shadow_ = true;
    eliminate();
    return cube_.allreduce(substitute(nullptr).largest_x, max);
  }

  /// Names the first row that is not finite or, if there is none, gives `reason`. Collective.
  [[noreturn]] void refuse(std::string_view reason) {
    fail_together(cube_, [&] {
      for (std::size_t i = 0; i < count_; ++i) {
        const std::size_t tile = i / tile_length;
        if (i % tile_length == 0) load({{tile, tile}, std::min(tile_length, count_ - i)});
        const auto [lower, diagonal, upper, rhs] = rows_[i % tile_length];
        if (std::isfinite((0 * lower + 0 * diagonal + 0 * upper + 0 * rhs)[0])) continue;
        throw Error{fmt::format("{}: row {} holds NaN or infinity", call, first_ + i)};
      }
    });
    throw Error{fmt::format("{}: {}", call, reason)};
  }

 private:
  /// Of length 0 past the last tile.
  Twins twins_from(std::size_t tile) const {
    const std::size_t left = count_ - std::min(count_, tile * tile_length);
    return {{tile, left >= 2 * tile_length ? tile + 1 : tile}, std::min(left, tile_length)};
  }

  void load(const Twins& twins) {
    const std::size_t one = twins.tiles[0] * tile_length;
    const std::size_t other = twins.tiles[1] * tile_length;
    for (std::size_t i = 0; i < twins.length; ++i) {
      const auto pair = [&](std::span<const T> range) {
        return Pair{range[one + i], range[other + i]};
      };
      rows_[i] = {pair(given_.lower), pair(given_.diagonal), pair(given_.upper), pair(given_.rhs)};
    }
    for (std::size_t i = 0; shadow_ && i < twins.length; ++i) {
      rows_[i].rhs *= Pair{shadow_weight(first_ + one + i), shadow_weight(first_ + other + i)};
    }
    for (std::size_t l = 0; l < 2; ++l) {
      if (first_ == 0 && twins.tiles[l] == 0) rows_[0].lower[l] = 0;
      if (ends_the_system_ && twins.tiles[l] + 1 == tiles_) rows_[twins.length - 1].upper[l] = 0;
    }
  }

  Segment<Pair> reduce_twins(const Twins& twins) {
    load(twins);
    // The next twins arrive from memory, a line at a time, while these are merged.
    const std::array ranges{given_.lower, given_.diagonal, given_.upper, given_.rhs};
    const auto segment_at = [&](std::size_t i) {
      const std::size_t later = std::min(twins.next() * tile_length + 2 * i, count_ - 1);
      __builtin_prefetch(&ranges[i % 4][later]);
      return Segment<Pair>::of(rows_[i]);
    };
    return reduce(twins.length, segment_at, work_.data(), middles_.data());
  }

  /// Leaves the unknowns in `found_`, and returns the last rows, which the next tiles close.
  OpenRow<Pair> solve_twins(const Twins& twins, Residual& residual) {
    const auto [one, other] = twins.tiles;
    reduce_twins(twins);
    found_[0] = Pair{seams_[one], seams_[other]};
    found_[twins.length] = Pair{seams_[one + 1], seams_[other + 1]};
    expand(twins.length, middles_.data(), found_.data());

    Pair worst{}, largest_x{}, total{}, shortfall = rows_[twins.length - 1].shortfall();
    for (std::size_t i = 1; i < twins.length; ++i) {
      const Pair error =
          OpenRow<Pair>::of(rows_[i - 1], found_[i - 1], found_[i]).close(found_[i + 1]);
      const Pair size = magnitude(found_[i + 1]);
      worst = worst > error ? worst : error;
      largest_x = largest_x > size ? largest_x : size;
      total += error;
      shortfall = shortfall > rows_[i - 1].shortfall() ? shortfall : rows_[i - 1].shortfall();
    }
    worst += 0 * total;  // which keeps a NaN
    residual.worst = max(residual.worst, max(worst[0], worst[1]));
    residual.largest_x = max(residual.largest_x, max(largest_x[0], largest_x[1]));
    residual.shortfall = std::max({residual.shortfall, shortfall[0], shortfall[1]});
    return OpenRow<Pair>::of(rows_[twins.length - 1], found_[twins.length - 1],
                             found_[twins.length]);
  }

  Cube& cube_;
  detail::TridiagonalRows<T> given_;
  std::size_t count_;
  std::uint64_t first_;
  bool ends_the_system_;
  bool shadow_ = false;
  std::size_t tiles_;
  std::vector<double> seams_;
  std::array<Row<Pair>, tile_length> rows_;
  std::array<Segment<Pair>, tile_length / 2> work_;
  std::array<Unknown<Pair>, tile_length> middles_;
  std::array<Pair, tile_length + 1> found_;
};

template <class T>
void solve(Cube& cube, const detail::TridiagonalRows<T>& rows, std::span<T> x) {
  Fault fault;
  bool in_place = false;
  for (const auto& [range, name] :
       {std::pair{rows.lower, "lower diagonal"}, std::pair{rows.diagonal, "diagonal"},
        std::pair{rows.upper, "upper diagonal"}, std::pair{rows.rhs, "right-hand side"}}) {
    if (!fault) fault = check_blocks(detail::input_block(range), detail::output_block(x), name);
    in_place = in_place || (!x.empty() && range.data() == x.data());
  }
  const std::uint64_t total = count_steps(cube, call, fault, {}, x.size());
  if (total == 0) return;

  Solver<T> solver{cube, rows, total};
  std::array flags{!solver.eliminate(), in_place};
  cube.allreduce(flags, flags, std::logical_or{});
  const auto [pivot_lost, any_in_place] = flags;
  if (pivot_lost) solver.refuse("the matrix is singular to working precision, or needs pivoting");

  const Residual own = solver.substitute(any_in_place ? nullptr : x.data());
  std::array all{own.worst, own.largest_x, own.shortfall};
  cube.allreduce(all, all, max);
  const auto [worst, largest_x, shortfall] = all;
  if (!(largest_x <= std::numeric_limits<T>::max() && std::isfinite(worst))) {
    solver.refuse("the solution overflows, or the matrix needs pivoting");
  }
  if (worst > tolerated_residual * largest_x + std::numeric_limits<double>::min()) {
    solver.refuse(fmt::format("the matrix needs pivoting: without it the backward error is {:.1e}",
                              worst / largest_x));
  }
  // Without dominance an error can grow from row to row, and the residual does not show it.
  if (shortfall > 0 &&
      !(tolerated_residual * Solver<T>{cube, rows, total}.largest_shadow() <= largest_x)) {
    solver.refuse("the matrix is singular to working precision: rounding would swamp the solution");
  }
  if (any_in_place) solver.substitute(x.data());
}

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

void solve_tridiagonal(Cube& cube, const TridiagonalRows<float>& rows, std::span<float> x) {
  array::solve(cube, rows, x);
}

void solve_tridiagonal(Cube& cube, const TridiagonalRows<double>& rows, std::span<double> x) {
  array::solve(cube, rows, x);
}

}  // namespace xorcube::detail
