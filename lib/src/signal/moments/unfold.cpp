// From the packed array to the dense one. A rank takes some values of the first lag, and so needs
// the entries that have one of those among their lags: one range of columns from each row.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <xorcube/moments.hpp>
#include <xorcube/together.hpp>

#include "signal/moments/domain.hpp"
#include "signal/moments/state.hpp"

namespace xorcube::signal {
namespace higher_order {
namespace {

/// The doubles in a cache line. So many rows become columns together.
constexpr std::size_t line = 8;

class DenseBlock {
 public:
  DenseBlock(const Moments::State& state, int order, int rank)
      : order_{order},
        side_{state.problem.max_lag + 1},
        // The one entry of order 1 lies on rank 0.
        firsts_{order == 1 ? Interval{rank == 0 ? 0U : 1U, 1}
                           : Interval{even_cut(side_, state.ranks, rank),
                                      even_cut(side_, state.ranks, rank + 1)}},
        stride_{order == 4   ? side_ * side_
                : order == 3 ? side_
                             : 1} {}

  Run extent() const { return {firsts_.begin * stride_, firsts_.size() * stride_}; }

  /// Passes on the parts of the rows of `runs` that this block needs.
  template <class Visit>
  void for_each_needed(std::span<const Run> runs, Visit visit) const {
    for_each_row(order_, runs, [&](Row row) {
      if (order_ == 2 || (!has(row.plane) && !has(row.lag))) {
        const Interval columns = overlap_of({row.begin, row.end}, firsts_);
        if (columns.empty()) return;
        row.offset += columns.begin - row.begin;
        row.begin = columns.begin;
        row.end = columns.end;
      }
      visit(row);
    });
  }

  /// If `sifted`, `values` has only the needed parts of the runs. At order 4 this fills the entries
  /// whose second lag is at least the third.
  void place(std::span<const Run> runs, const double* values, bool sifted, double* out) const {
    std::array<Row, line> rows;
    std::size_t count = 0;
    std::size_t taken = 0;
    for_each_needed(runs, [&](Row row) {
      if (sifted) row.offset = std::exchange(taken, taken + row.width());
      if (order_ >= 3) place_along(row, values, out);
      rows[count++] = row;
      if (count == line) place_across({rows.data(), std::exchange(count, 0)}, values, out);
    });
    place_across({rows.data(), count}, values, out);
  }

  /// Fills the rest of order 4.
  void mirror(double* out) const {
    for (std::size_t first = 0; first < firsts_.size(); ++first, out += stride_) {
      for (std::size_t top = 0; top < side_; top += line) {
        const std::size_t bottom = std::min(top + line, side_);
        for (std::size_t k = 0; k < bottom; ++k) {
          for (std::size_t j = std::max(top, k + 1); j < bottom; ++j) {
            out[k * side_ + j] = out[j * side_ + k];
          }
        }
      }
    }
  }

 private:
  bool has(std::size_t lag) const { return lag >= firsts_.begin && lag < firsts_.end; }

  /// Where one of the row's own lags comes first.
  void place_along(const Row& row, const double* values, double* out) const {
    const auto copy = [&](std::size_t first, std::size_t second) {
      if (!has(first)) return;
      std::copy_n(values + row.offset, row.width(),
                  out + (first - firsts_.begin) * stride_ + second * side_ + row.begin);
    };
    copy(row.plane, order_ == 4 ? row.lag : 0);
    if (row.lag != row.plane) copy(row.lag, row.plane);
  }

  /// Where the column comes first.
  void place_across(std::span<const Row> rows, const double* values, double* out) const {
    Interval columns{side_, 0};
    for (const Row& row : rows) {
      columns = {std::min(columns.begin, row.begin), std::max(columns.end, row.end)};
    }
    const std::size_t plane_stride = order_ == 4 ? side_ : 0;
    const auto [begin, end] = overlap_of(columns, firsts_);
    for (std::size_t column = begin; column < end; ++column) {
      double* const slab = out + (column - firsts_.begin) * stride_;
      for (const Row& row : rows) {
        if (column < row.begin || column >= row.end) continue;
        slab[row.plane * plane_stride + row.lag] = values[row.offset + (column - row.begin)];
      }
    }
  }

  int order_;
  std::size_t side_;
  Interval firsts_;
  std::size_t stride_;
};

}  // namespace
}  // namespace higher_order

Run Moments::dense_block(int order) const {
  state_->require_order(order);
  return higher_order::DenseBlock{*state_, order, state_->rank}.extent();
}

void Moments::unfold(Cube& cube, int order, std::span<double> out) const {
  using namespace higher_order;
  state_->require_order(cube, order);
  const DenseBlock own{*state_, order, state_->rank};
  const Share held = share(order);
  const std::size_t largest_share = cube.allreduce(held.values.size(), max);
  Scratch memory;
  std::span<double> room;
  fail_together(cube, [&] {
    if (out.size() != own.extent().count) {
      throw Error{fmt::format("moments: rank {}'s block of the dense array has {} entries, not {}",
                              cube.rank(), own.extent().count, out.size())};
    }
    if (cube.size() > 1) room = room_for<double>(memory, 2 * largest_share);
  });
  if (order == 1) {
    std::ranges::fill(out, state_->mean);
    return;
  }

  own.place(held.runs, held.values.data(), /*sifted=*/false, out.data());
  for (int step = 1; step < cube.size(); ++step) {
    const int to = (cube.rank() + step) % cube.size();
    const int from = (cube.rank() + cube.size() - step) % cube.size();
    const std::span outgoing = room.first(largest_share);
    const std::span incoming = room.last(largest_share);
    std::array send{Message{to}};
    DenseBlock{*state_, order, to}.for_each_needed(held.runs, [&](const Row& row) {
      std::copy_n(&held.values[row.offset], row.width(), &outgoing[send[0].count]);
      send[0].count += row.width();
    });
    const std::vector<Run> their_runs = state_->holding(order).deal.runs(from);
    std::array receive{Message{from}};
    own.for_each_needed(their_runs, [&](const Row& row) { receive[0].count += row.width(); });
    cube.transfer(outgoing, send, incoming, receive);
    own.place(their_runs, incoming.data(), /*sifted=*/true, out.data());
  }
  if (order == 4) own.mirror(out.data());
}

}  // namespace xorcube::signal
