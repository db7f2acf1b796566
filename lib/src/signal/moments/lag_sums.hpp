// One rank's sums for some entries of one order, by the order recursion: a row's weights are the
// products of the order below, x[n]·x[n + i1] for a plane and then times x[n + i2] for its rows.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "signal/moments/correlator.hpp"
#include "signal/moments/domain.hpp"
#include "signal/moments/problem.hpp"

namespace xorcube::signal::higher_order {

/// Part of a segment, short enough to stay in the cache while every row passes over it.
struct Stretch {
  /// The most terms in one.
  static std::size_t longest(const Problem& problem);
  /// The length of the array that starts with `samples` and ends in zeros.
  static std::size_t padded(const Problem& problem, std::size_t terms);

  /// Those at which the terms start, and up to max_lag more.
  std::span<const double> samples;
  std::size_t terms = 0;
};

class LagSums {
 public:
  /// `sums` has the entries of `runs`, and need not be initialised.
  LagSums(const Problem& problem, int order, std::span<const Run> runs, std::span<double> sums);

  /// Gives the estimates, if the stretch is all that there is.
  void estimate_from(const Stretch& stretch);
  void add(const Stretch& stretch);

 private:
  enum class Mode : std::uint8_t { estimate, set, add };
  /// What transforms need, to be as accurate as products on a stretch.
  enum class Care : std::uint8_t { none, rounding, guard, exact_guard };

  void pass_over(const Stretch& stretch, Mode mode);
  void sum_pairs(const Row& row);
  void sum_alone(const Correlation& row);
  void sum_panel(std::span<const Row> rows);
  const double* common_factor(std::size_t plane, std::size_t terms);
  void multiply(const kernels::HankelPanel& panel);
  void multiply_guarded(const kernels::HankelPanel& panel);
  Care care();
  Care care_for(std::span<const double> samples) const;
  /// Later ones would leave the segment.
  std::size_t terms_at(std::size_t lag) const;
  bool prefers_transforms(double cost_of_transforms, double cost_of_products) const;
  /// Has `write` set `count` sums, and takes them as those from `offset` on.
  template <class Write>
  void take_sums(std::size_t offset, std::size_t count, Write write);

  const Problem& problem_;
  int order_;
  std::span<const Run> runs_;
  std::span<double> sums_;
  bool may_transform_;
  bool started_ = false;
  Correlator correlator_;
  Scratch plane_products_;
  double scale_ = 1;  ///< of those products
  Scratch partial_sums_;
  Scratch row_weights_;
  Scratch guard_memory_;
  std::array<kernels::HankelRow, kernels::panel_rows> panel_;

  // Of the pass under way.
  Stretch stretch_;
  Mode mode_ = Mode::set;
  std::optional<std::size_t> plane_multiplied_;
  std::optional<Care> care_;
  std::optional<Blocking> blocking_;
  bool correlator_loaded_ = false;
};

/// Turns the sums of `runs` into estimates.
void divide(const Problem& problem, int order, std::span<const Run> runs, std::span<double> sums);

}  // namespace xorcube::signal::higher_order
