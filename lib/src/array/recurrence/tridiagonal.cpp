// Rows merge in pairs into tiles, tiles into blocks, and blocks up a binomial tree of ranks; then
// the unknowns are found in the reverse order. A tile is reduced a second time for that, which
// costs less than keeping its eliminations in memory. No rows are exchanged, so the result is
// trusted only if every pivot stands clear of rounding and the residual is small.
#include <xorcube/tridiagonal.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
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

/// Merges all into the first. `middles[i]` becomes the last unknown of segment i − 1.
void reduce(std::span<Segment> segments, Unknown* middles) {
  for (std::size_t stride = 1; stride < segments.size(); stride *= 2) {
    for (std::size_t i = stride; i < segments.size(); i += 2 * stride) {
      middles[i] = merge(segments[i - stride], segments[i]);
    }
  }
}

/// Fills x[0] to x[count]: the unknown before the segments, and then the last of each.
void expand(const Unknown* middles, std::size_t count, Ends ends, double* x) {
  x[0] = ends[0];
  x[count] = ends[1];
  for (std::size_t stride = std::bit_floor(count - 1); stride > 0; stride /= 2) {
    for (std::size_t i = stride; i < count; i += 2 * stride) {
      x[i] = middles[i](x[i - stride], x[std::min(i + stride, count)]);
    }
  }
}

/// The same two steps across the ranks, some of which may have no rows.
Ends solve_across_ranks(Cube& cube, std::optional<Segment> own, bool& pivots_hold) {
  const auto send = [&](int peer, const auto& value) {
    const auto bytes = std::as_bytes(std::span{&value, 1});
    cube.transfer(bytes, std::array{Message{peer, 0, bytes.size()}}, std::span<std::byte>{}, {});
  };
  const auto receive = [&](int peer, auto& value) {
    const auto bytes = std::as_writable_bytes(std::span{&value, 1});
    cube.transfer(bytes.first(0), {}, bytes, std::array{Message{peer, 0, bytes.size()}});
  };

  const int rank = cube.rank();
  std::vector<Unknown> middles;
  for (int stride = 1; (rank & stride) == 0 && rank + stride < cube.size(); stride *= 2) {
    std::optional<Segment> right;
    receive(rank + stride, right);
    middles.push_back(!right ? Unknown{0, 1, 0} : !own ? Unknown{1, 0, 0} : merge(*own, *right));
    if (!own) own = right;
  }

  Ends ends{};
  if (rank == 0) {
    // One more row, x = 0, makes the last pivot like any other.
    ends[1] = merge(*own, Segment::of({0, 1, 0, 0})).constant;
    pivots_hold = !std::isnan(own->diagonal_noise + own->first_noise);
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
struct OpenRow {
  double residual = 0;
  double upper = 0;
  double scale = 0;  // 0 where there is no row

  static OpenRow of(const Row& row, double x_before, double x) {
    return {row.lower * x_before + row.diagonal * x - row.rhs, row.upper,
            std::abs(row.lower) + std::abs(row.diagonal) + std::abs(row.upper)};
  }
};

/// The largest residual in proportion to its row, and the largest unknown.
struct Residual {
  double worst = 0;
  double largest_x = 0;

  void close(const OpenRow& row, double x_after) {
    const double residual = std::abs(row.residual + row.upper * x_after);
    if (!(residual <= worst * row.scale)) worst = max(worst, residual / row.scale);
    largest_x = std::max(largest_x, std::abs(x_after));
  }
};

template <class T>
class Solver {
 public:
  Solver(Cube& cube, const detail::TridiagonalRows<T>& rows, std::uint64_t total)
      : cube_(cube),
        rows_(rows),
        count_(rows.rhs.size()),
        first_(cube.exscan(std::uint64_t{count_}, std::uint64_t{0}, std::plus{})),
        ends_the_system_(first_ + count_ == total),
        tiles_((count_ + tile_length - 1) / tile_length),
        seams_(tiles_ + 1) {}

  /// Finds the unknowns between the tiles. Returns false on some rank if a pivot was lost.
  bool eliminate() {
    std::vector<Segment> tiles(tiles_);
    std::vector<Unknown> middles(tiles_);
    for (std::size_t t = 0; t < tiles_; ++t) {
      reduce_tile(t);
      tiles[t] = segments_[0];
    }
    reduce(tiles, middles.data());

    bool pivots_hold = true;
    const Ends ends = solve_across_ranks(
        cube_, tiles.empty() ? std::nullopt : std::optional{tiles[0]}, pivots_hold);
    if (tiles_ > 0) expand(middles.data(), tiles_, ends, seams_.data());
    return pivots_hold;
  }

  /// Finds all the unknowns, and writes them unless `x` is null. Collective.
  Residual substitute(T* x) {
    Residual residual;
    OpenRow open;
    double x_first = 0;
    std::array<double, tile_length + 1> found;
    for (std::size_t t = 0; t < tiles_; ++t) {
      const std::size_t length = reduce_tile(t);
      expand(middles_.data(), length, {seams_[t], seams_[t + 1]}, found.data());
      if (t == 0) x_first = found[1];
      for (std::size_t i = 0; i < length; ++i) {
        residual.close(open, found[i + 1]);
        open = OpenRow::of(row(t * tile_length + i), found[i], found[i + 1]);
        if (x != nullptr) x[t * tile_length + i] = static_cast<T>(found[i + 1]);
      }
    }
    const auto latest = [](OpenRow left, OpenRow right) { return right.scale != 0 ? right : left; };
    const OpenRow before = cube_.exscan(open, OpenRow{}, latest);
    if (count_ > 0) residual.close(before, x_first);
    if (ends_the_system_) residual.close(open, 0);
    return residual;
  }

  /// Names the first row that is not finite or, if there is none, gives `reason`. Collective.
  [[noreturn]] void refuse(std::string_view reason) const {
    fail_together(cube_, [&] {
      for (std::size_t i = 0; i < count_; ++i) {
        const auto [lower, diagonal, upper, rhs] = row(i);
        if (std::isfinite(0 * lower + 0 * diagonal + 0 * upper + 0 * rhs)) continue;
        throw Error{fmt::format("{}: row {} holds NaN or infinity", call, first_ + i)};
      }
    });
    throw Error{fmt::format("{}: {}", call, reason)};
  }

 private:
  Row row(std::size_t i) const {
    return {first_ + i == 0 ? 0 : rows_.lower[i], rows_.diagonal[i],
            ends_the_system_ && i + 1 == count_ ? 0 : rows_.upper[i], rows_.rhs[i]};
  }

  /// Returns the tile's length.
  std::size_t reduce_tile(std::size_t tile) {
    const std::size_t start = tile * tile_length;
    const std::size_t length = std::min(tile_length, count_ - start);
    for (std::size_t i = 0; i < length; ++i) segments_[i] = Segment::of(row(start + i));
    reduce({segments_.data(), length}, middles_.data());
    return length;
  }

  Cube& cube_;
  detail::TridiagonalRows<T> rows_;
  std::size_t count_;
  std::uint64_t first_;
  bool ends_the_system_;
  std::size_t tiles_;
  std::vector<double> seams_;
  std::array<Segment, tile_length> segments_;
  std::array<Unknown, tile_length> middles_;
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
  std::array all{own.worst, own.largest_x};
  cube.allreduce(all, all, max);
  const auto [worst, largest_x] = all;
  if (!(largest_x <= std::numeric_limits<T>::max() && std::isfinite(worst))) {
    solver.refuse("the solution overflows, or the matrix needs pivoting");
  }
  if (worst > tolerated_residual * largest_x + std::numeric_limits<double>::min()) {
    solver.refuse(fmt::format("the matrix needs pivoting: without it the backward error is {:.1e}",
                              worst / largest_x));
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
