#include "signal/moments/lag_sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "signal/moments/guarded_row.hpp"
#include "signal/moments/texture.hpp"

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
  // Whole numbers must stay whole, to be rounded.
  if (order_ == 4 && !problem_.unbiased && std::has_single_bit(stretch.terms) &&
      !are_whole(stretch.samples)) {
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
  care_.reset();
  blocking_.reset();
  correlator_loaded_ = false;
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

std::size_t LagSums::terms_at(std::size_t lag) const {
  const std::size_t samples = stretch_.samples.size();
  return std::min(stretch_.terms, samples - std::min(samples, lag));
}

bool LagSums::prefers_transforms(double cost_of_transforms, double cost_of_products) const {
  return problem_.summation == Summation::transforms || cost_of_transforms < cost_of_products;
}

LagSums::Care LagSums::care() {
  if (!care_) care_ = care_for(stretch_.samples);
  return *care_;
}

LagSums::Care LagSums::care_for(std::span<const double> samples) const {
  if (problem_.summation == Summation::transforms) return Care::none;
  const Norms norms = norms_of(samples);
  if (!are_whole(samples)) return are_steady(samples, norms) ? Care::none : Care::guard;
  const double largest_norms = std::pow(norms.largest, order_ - 2) * std::pow(norms.euclidean, 2);
  return order_ > 2 && largest_norms <= roundable ? Care::rounding : Care::exact_guard;
}

/// A stretch's sums are formed apart and then added, which keeps the chains of additions short.
template <class Write>
void LagSums::take_sums(std::size_t offset, std::size_t count, Write write) {
  double* const totals = sums_.data() + offset;
  double* const sums = mode_ == Mode::add ? room_for<double>(partial_sums_, count).data() : totals;
  write(sums);
  if (mode_ != Mode::add) return;
  for (std::size_t i = 0; i < count; ++i) totals[i] += sums[i];
}

/// The sums of order 2 lose a term with each column. Products waste time on the missing ones, and
/// the error of a transform, which is that of its longest sum, would swamp a sum of few terms. So
/// the row is cut wherever the terms have halved.
void LagSums::sum_pairs(const Row& row) {
  constexpr std::size_t fewest_worth_cutting = 8;
  const std::span samples = stretch_.samples;
  for (Row part = row; part.begin < row.end; part.begin = part.end) {
    const std::span lagged = samples.subspan(std::min(part.begin, samples.size()));
    const bool cut = lagged.size() > fewest_worth_cutting;
    part.end = cut ? std::min(row.end, part.begin + lagged.size() / 2) : row.end;
    take_sums(row.offset + (part.begin - row.begin), part.width(), [&](double* sums) {
      sum_alone({samples.first(terms_at(part.begin)), lagged, {sums, part.width()}});
    });
  }
}

void LagSums::sum_alone(const Correlation& row) {
  const std::size_t width = row.sums.size();
  const std::size_t terms = row.weights.size();
  if (!may_transform_ || terms == 0 ||
      !prefers_transforms(Correlator::cost_of_row(width, terms),
                          cost_of_products(1, width, terms))) {
    return multiply_row(row);
  }
  if (care() == Care::none) return correlator_.correlate(row);
  sum_guarded_row(row, care() == Care::exact_guard, correlator_, guard_memory_);
}

void LagSums::sum_panel(std::span<const Row> rows) {
  if (rows.empty()) return;
  const Row& first = rows.front();
  const double* const samples = stretch_.samples.data();
  // Rows of later planes have fewer, and meet the zeros that follow the segment.
  const std::size_t terms = terms_at(first.plane);
  const std::size_t count = rows.back().offset + rows.back().width() - first.offset;
  take_sums(first.offset, count, [&](double* sums) {
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const Row& row = rows[r];
      panel_[r] = {samples + row.lag, row.begin, row.end, sums + (row.offset - first.offset),
                   mode_ == Mode::estimate ? problem_.divisor(row.plane) : 1};
    }
    multiply({common_factor(first.plane, terms), samples, terms, {panel_.data(), rows.size()}});
  });
}

const double* LagSums::common_factor(std::size_t plane, std::size_t terms) {
  const double* const samples = stretch_.samples.data();
  if (order_ == 3) return samples;
  double* const products =
      room_for<double>(plane_products_, stretch_.terms + kernels::hankel_padding).data();
  if (std::exchange(plane_multiplied_, plane) != plane) {
    kernels::multiply(samples, samples + plane, scale_, terms, products);
  }
  return products;
}

void LagSums::multiply(const kernels::HankelPanel& panel) {
  if (!may_transform_ || panel.terms == 0) return kernels::multiply_hankel(panel);
  // All rows share one blocking, and so the spectra of the samples.
  if (!blocking_) blocking_ = Blocking::choose(problem_.max_lag + 1, stretch_.samples.size());
  const auto widest = std::ranges::max_element(panel.rows, {}, &kernels::HankelRow::end);
  const std::size_t reach = std::min(panel.terms + widest->end - 1, stretch_.samples.size());
  const std::size_t pairs = (panel.rows.size() + 1) / 2;
  const std::size_t width = widest->end - widest->begin;
  const double by_products = cost_of_products(panel.rows.size(), width, panel.terms);
  if (!prefers_transforms(static_cast<double>(pairs) * blocking_->cost(reach), by_products)) {
    return kernels::multiply_hankel(panel);
  }
  if (care() == Care::guard || care() == Care::exact_guard) {
    const double guarded =
        static_cast<double>(panel.rows.size()) * cost_of_guarded_row(width, panel.terms);
    return guarded < by_products ? multiply_guarded(panel) : kernels::multiply_hankel(panel);
  }
  if (!std::exchange(correlator_loaded_, true)) correlator_.load(*blocking_, stretch_.samples);
  correlator_.multiply(panel, reach, care() == Care::rounding);
}

void LagSums::multiply_guarded(const kernels::HankelPanel& panel) {
  const std::span weights = room_for<double>(row_weights_, panel.terms + kernels::hankel_padding);
  std::ranges::fill(weights.subspan(panel.terms), 0);
  for (const kernels::HankelRow& row : panel.rows) {
    kernels::multiply(panel.common, row.factors, 1, panel.terms, weights.data());
    const std::span sums{row.sums, row.end - row.begin};
    const std::span lagged = stretch_.samples.subspan(std::min(row.begin, stretch_.samples.size()));
    sum_alone({weights.first(panel.terms), lagged, sums});
    for (double& sum : sums) sum /= row.divisor;
  }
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
