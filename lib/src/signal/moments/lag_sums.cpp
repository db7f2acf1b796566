#include "signal/moments/lag_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace xorcube::signal::higher_order {
namespace {

using kernels::panel_rows;

/// Fewer multiply-adds than this take less time than planning a transform.
constexpr double worth_a_plan = 4e6;

bool may_transform(const Problem& problem, std::size_t entries) {
  if (problem.summation != Summation::automatic) return problem.summation == Summation::transforms;
  return has_fftw() &&
         static_cast<double>(entries) * static_cast<double>(problem.segments.terms()) >
             worth_a_plan;
}

}  // namespace

std::size_t Stretch::longest(const Problem& problem) {
  return std::min(problem.segments.length, std::max<std::uint64_t>(16384, 8 * problem.max_lag));
}

std::size_t Stretch::padded(const Problem& problem, std::size_t terms) {
  return terms + problem.max_lag + kernels::hankel_padding;
}

LagSums::LagSums(const Problem& problem, int order, std::span<const Run> runs,
                 std::span<double> sums)
    : problem_{problem},
      order_{order},
      runs_{runs},
      sums_{sums},
      may_transform_{may_transform(problem, sums.size())} {}

void LagSums::estimate_from(const Stretch& stretch) {
  // The kernel divides as it stores, which saves a pass, but by one number for a whole row.
  if (order_ == 2) {
    pass_over(stretch, Mode::set);
    return divide(problem_, order_, runs_, sums_);
  }
  // Dividing by a power of two is exact wherever it is done, and a plane has few products.
  if (order_ == 4 && !problem_.unbiased && std::has_single_bit(stretch.terms)) {
    scale_ = 1 / problem_.divisor(0);
    return pass_over(stretch, Mode::set);
  }
  pass_over(stretch, Mode::estimate);
}

void LagSums::add(const Stretch& stretch) {
  pass_over(stretch, std::exchange(started_, true) ? Mode::add : Mode::set);
}

void LagSums::pass_over(const Stretch& stretch, Mode mode) {
  stretch_ = stretch;
  mode_ = mode;
  plane_multiplied_.reset();
  blocking_.reset();
  if (order_ == 2) return for_each_row(order_, runs_, [this](const Row& row) { sum_pairs(row); });

  std::array<Row, panel_rows> panel;
  std::size_t count = 0;
  for_each_row(order_, runs_, [&](const Row& row) {
    const bool follows = count > 0 && row.lag == panel[count - 1].lag + 1 &&
                         (order_ == 3 || row.plane == panel.front().plane);
    if (!follows || count == panel_rows) sum_panel({panel.data(), std::exchange(count, 0)});
    panel[count++] = row;
  });
  sum_panel({panel.data(), count});
}

/// The sums of order 2 lose a term with each column, and a transform's error is that of the longest
/// sum that it takes. So the row is cut wherever the terms have become few enough to matter.
void LagSums::sum_pairs(const Row& row) {
  constexpr std::size_t fewest_worth_cutting = 64;
  for (Row part = row; part.begin < row.end;) {
    const std::size_t terms = problem_.segments.length - part.begin;
    const bool cut = (problem_.unbiased || !may_transform_) && terms > fewest_worth_cutting;
    part.end = cut ? std::min(row.end, part.begin + terms / 2) : row.end;
    blocking_.reset();
    sum_panel({&part, 1});
    part.offset += part.width();
    part.begin = part.end;
  }
}

const double* LagSums::common_factor(std::size_t plane, std::size_t terms) {
  const double* const samples = stretch_.samples.data();
  if (order_ < 4) return order_ == 3 ? samples : nullptr;
  double* const products =
      room_for<double>(plane_products_, stretch_.terms + kernels::hankel_padding).data();
  if (std::exchange(plane_multiplied_, plane) != plane) {
    kernels::multiply(samples, samples + plane, scale_, terms, products);
  }
  return products;
}

bool LagSums::prepare_transforms(std::span<const Row> rows, std::size_t terms, std::size_t reach) {
  const Row& last = rows.back();
  // Above order 2 all rows share one blocking, and so the spectra of the samples.
  const std::size_t longest_reach = order_ == 2 ? reach : stretch_.samples.size();
  if (!blocking_) {
    blocking_ = Blocking::choose(order_ == 2 ? last.width() : problem_.max_lag + 1, longest_reach);
    correlator_loaded_ = false;
  }
  if (problem_.summation == Summation::automatic) {
    const double pace = rows.size() == panel_rows ? 1 : 1.5;
    const double products =
        pace * static_cast<double>(rows.size() * terms) * static_cast<double>(last.width() + 4);
    const std::size_t passes = order_ == 2 ? 2 : (rows.size() + 1) / 2;
    if (products <= static_cast<double>(passes) * blocking_->cost(reach)) return false;
  }
  if (!std::exchange(correlator_loaded_, true)) {
    correlator_.load(*blocking_, stretch_.samples, order_ == 2 ? last.begin : 0, longest_reach);
  }
  return true;
}

void LagSums::sum_panel(std::span<const Row> rows) {
  if (rows.empty()) return;
  const Row& first = rows.front();
  const std::span samples = stretch_.samples;
  // Later terms would leave the segment. In the other rows they meet the zeros that follow it.
  const std::size_t nearest_lag = order_ == 2 ? first.begin : first.plane;
  const std::size_t terms =
      std::min(stretch_.terms, samples.size() - std::min(samples.size(), nearest_lag));

  // The rows follow each other in `sums_`. A stretch's sums are formed apart and then added, which
  // keeps the chains of rounded additions short.
  const std::span totals =
      sums_.subspan(first.offset, rows.back().offset + rows.back().width() - first.offset);
  double* const sums =
      mode_ == Mode::add ? room_for<double>(partial_sums_, totals.size()).data() : totals.data();
  std::array<kernels::HankelRow, panel_rows> kernel_rows;
  std::size_t end = 0;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const Row& row = rows[r];
    kernel_rows[r] = {samples.data() + row.lag, row.begin, row.end,
                      sums + (row.offset - first.offset),
                      mode_ == Mode::estimate ? problem_.divisor(row.plane) : 1};
    end = std::max(end, row.end);
  }

  const kernels::HankelPanel panel{
      common_factor(first.plane, terms), samples.data(), terms, {kernel_rows.data(), rows.size()}};
  const std::size_t reach =
      order_ == 2 ? terms + first.width() - 1 : std::min(terms + end - 1, samples.size());
  if (may_transform_ && terms > 0 && prepare_transforms(rows, terms, reach)) {
    correlator_.multiply(panel, reach);
  } else {
    kernels::multiply_hankel(panel);
  }
  if (mode_ != Mode::add) return;
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += sums[i];
}

void divide(const Problem& problem, int order, std::span<const Run> runs, std::span<double> sums) {
  for_each_row(order, runs, [&](const Row& row) {
    std::size_t column = row.begin;
    for (double& sum : sums.subspan(row.offset, row.width())) {
      sum /= problem.divisor(order == 2 ? column++ : row.plane);
    }
  });
}

}  // namespace xorcube::signal::higher_order
