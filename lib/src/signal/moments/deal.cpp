#include "signal/moments/deal.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/hankel.hpp"
#include "signal/moments/domain.hpp"

namespace xorcube::signal::higher_order {
namespace {

/// The imbalance is about 3·(max_lag / length) / bands², and this holds it near 1%.
std::uint64_t bands_for(const Problem& problem) {
  const double reach =
      static_cast<double>(problem.max_lag + 1) / static_cast<double>(problem.segments.length);
  return 2 * static_cast<std::uint64_t>(std::ceil(8 * std::sqrt(reach)));
}

}  // namespace

Embedding torus_for(const Problem& problem, int ranks) {
  if (problem.order < 3) return Embedding::torus({ranks, 1});
  // The ranks of a row form the same weights, so rows are as short as still gives each the planes
  // that it needs in a band: a panel for products, and one where transforms will do the work.
  constexpr std::uint64_t transformed_from = 2048;
  const std::uint64_t planes_needed = problem.max_lag < transformed_from ? kernels::panel_rows : 1;
  const std::uint64_t fed = (problem.max_lag + 1) / (planes_needed * bands_for(problem));
  int rows = std::max(balanced_sides(ranks, 2).front(),
                      static_cast<int>(std::min<std::uint64_t>(fed, ranks)));
  while (ranks % rows != 0) ++rows;
  return Embedding::torus({rows, ranks / rows});
}

Deal::Deal(const Problem& problem, int order, int ranks, Partition partition)
    : order_{order}, planes_{problem.max_lag + 1}, rows_{static_cast<std::uint64_t>(ranks)} {
  if (partition == Partition::samples || order == 2) return;
  torus_ = torus_for(problem, ranks);
  rows_ = torus_->side(0);
  columns_ = torus_->side(1);
  bands_ = bands_for(problem);
}

std::uint64_t Deal::band_start(std::uint64_t band) const {
  return entries_before(order_, even_cut(planes_, bands_, band));
}

std::uint64_t Deal::piece_start(std::uint64_t band, std::uint64_t piece) const {
  const std::uint64_t start = band_start(band);
  return start + even_cut(band_start(band + 1) - start, rows_, piece);
}

Interval Deal::piece_of(std::uint64_t band, std::uint64_t piece) const {
  return {piece_start(band, piece), piece_start(band, piece + 1)};
}

std::uint64_t Deal::alternate(std::uint64_t band, std::uint64_t row) const {
  return band % 2 == 0 ? row : rows_ - 1 - row;
}

std::uint64_t Deal::slice_start(Interval piece, std::uint64_t plane, std::uint64_t column) const {
  const Interval part =
      overlap_of(piece, {entries_before(order_, plane), entries_before(order_, plane + 1)});
  // Rounded to the nearest, so that the first column is not always short and the last long.
  return part.begin + (part.size() * column + (columns_ - plane % 2) / 2) / columns_;
}

std::vector<Run> Deal::runs(int rank) const {
  std::vector<Run> runs;
  const auto add = [&](Interval entries) {
    if (entries.empty()) return;
    if (runs.empty() || runs.back().first + runs.back().count != entries.begin) {
      runs.push_back({entries.begin, 0});
    }
    runs.back().count += entries.size();
  };
  const std::uint64_t row = torus_ ? torus_->coordinate(rank, 0) : rank;
  const std::uint64_t column = torus_ ? torus_->coordinate(rank, 1) : 0;
  for (std::uint64_t band = 0; band < bands_; ++band) {
    const Interval piece = piece_of(band, alternate(band, row));
    if (columns_ == 1) {
      add(piece);
      continue;
    }
    for (auto plane = plane_of(order_, piece.begin); entries_before(order_, plane) < piece.end;
         ++plane) {
      add({slice_start(piece, plane, column), slice_start(piece, plane, column + 1)});
    }
  }
  return runs;
}

std::vector<std::size_t> Deal::counts() const {
  std::vector<std::size_t> counts;
  for (int rank = 0; counts.size() < rows_ * columns_; ++rank) {
    counts.push_back(entries_in(runs(rank)));
  }
  return counts;
}

int Deal::owner(std::uint64_t index) const {
  const auto band = last_start(bands_, index, [&](auto b) { return band_start(b); });
  const auto piece = last_start(rows_, index, [&](auto q) { return piece_start(band, q); });
  const auto row = static_cast<int>(alternate(band, piece));
  if (!torus_) return row;
  const auto plane = plane_of(order_, index);
  const auto column = last_start(
      columns_, index, [&](auto c) { return slice_start(piece_of(band, piece), plane, c); });
  return torus_->rank_at({row, static_cast<int>(column)});
}

}  // namespace xorcube::signal::higher_order
