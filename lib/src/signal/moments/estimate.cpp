// Either partition comes down to one rank's sums, for some entries, over some terms: its own
// entries over all terms, or all entries over its own terms.
#include <algorithm>
#include <array>
#include <functional>

#include <xorcube/moments.hpp>
#include <xorcube/together.hpp>

#include "signal/moments/lag_sums.hpp"
#include "signal/moments/record.hpp"
#include "signal/moments/room.hpp"
#include "signal/moments/state.hpp"

namespace xorcube::signal {
namespace higher_order {
namespace {

/// Passes on this rank's terms, a stretch at a time.
void for_each_stretch(const Problem& problem, const Record& record,
                      const std::function<void(const Stretch&)>& visit) {
  const Segmentation& segments = problem.segments;
  const std::size_t longest = Stretch::longest(problem);
  Scratch memory;
  const std::span room = room_for<double>(memory, Stretch::padded(problem, longest));
  const Interval touched = segments.touched_by(record.terms());
  for (std::uint64_t segment = touched.begin; segment < touched.end; ++segment) {
    const Interval places = segments.places(record.terms(), segment);
    for (std::uint64_t begin = places.begin; begin < places.end; begin += longest) {
      const std::size_t terms = std::min(longest, places.end - begin);
      const Interval read{begin, std::min(begin + terms + problem.max_lag, segments.length)};
      record.copy(segment, read, room.data());
      std::ranges::fill(room.first(Stretch::padded(problem, terms)).subspan(read.size()), 0);
      visit({room.first(read.size()), terms});
    }
  }
}

void divide_all(const Problem& problem, std::span<Holding> holdings) {
  for (int order = 2; order <= problem.order; ++order) {
    divide(problem, order, holdings[order - 2].runs, holdings[order - 2].values);
  }
}

/// This rank has every term of its entries.
void estimate_own_entries(const Problem& problem, const Record& record,
                          std::span<Holding> holdings) {
  std::vector<LagSums> sums;
  for (int order = 2; order <= problem.order; ++order) {
    sums.emplace_back(problem, order, holdings[order - 2].runs, holdings[order - 2].values);
  }
  const bool one_stretch = problem.segments.terms() == Stretch::longest(problem);
  for_each_stretch(problem, record, [&](const Stretch& stretch) {
    for (LagSums& of_order : sums) {
      one_stretch ? of_order.estimate_from(stretch) : of_order.add(stretch);
    }
  });
  if (!one_stretch) divide_all(problem, holdings);
}

void estimate_from_own_terms(Cube& cube, const Problem& problem, const Record& record,
                             std::span<Holding> holdings) {
  std::vector<std::vector<double>> partial(holdings.size());
  fail_together(cube, [&] {
    std::array<Run, highest_order> everything;
    std::vector<LagSums> sums;
    for (int order = 2; order <= problem.order; ++order) {
      everything[order - 2] = {0, holdings[order - 2].deal.entries()};
      partial[order - 2].resize(everything[order - 2].count);
      sums.emplace_back(problem, order, std::span{&everything[order - 2], 1}, partial[order - 2]);
    }
    for_each_stretch(problem, record, [&](const Stretch& stretch) {
      for (LagSums& of_order : sums) of_order.add(stretch);
    });
  });
  for (std::size_t i = 0; i < holdings.size(); ++i) {
    cube.reduce_scatterv(partial[i], holdings[i].values, holdings[i].deal.counts(), std::plus{});
  }
  divide_all(problem, holdings);
}

/// From central moments of order 4 to cumulants: what a Gaussian process would give is taken away.
void subtract_pairs(std::span<const double> m2, const Holding& fourth) {
  for_each_row(4, fourth.runs, [&](const Row& row) {
    const std::size_t i1 = row.plane;
    const std::size_t i2 = row.lag;
    const double first = m2[i1], second = m2[i2], between = m2[i1 - i2];
    double* value = fourth.values.data() + row.offset;
    for (std::size_t i3 = row.begin; i3 < row.end; ++i3) {
      *value++ -= first * m2[i2 - i3] + second * m2[i1 - i3] + between * m2[i3];
    }
  });
}

}  // namespace

Moments estimate(Cube& cube, const Blocks& blocks, const Problem& problem, Partition wanted) {
  if (problem.summation == Summation::transforms) require_fftw();
  const Partition partition = choose_partition(cube, problem, wanted);
  const bool by_lags = partition == Partition::lags;
  const Record record{cube, blocks, problem, by_lags ? Record::Cut::none : Record::Cut::anywhere};

  auto state = std::make_shared<Moments::State>(
      Moments::State{problem, partition, cube.rank(), cube.size()});
  if (problem.statistic != Statistic::central_moments) state->mean = record.mean();
  if (problem.order == 1) return Moments{state};

  const bool has_all_terms = by_lags || cube.size() == 1;
  fail_together(cube, [&] {
    for (int order = 2; order <= problem.order; ++order) {
      state->holdings.emplace_back(Deal{problem, order, cube.size(), partition}, cube.rank());
    }
    if (has_all_terms) estimate_own_entries(problem, record, state->holdings);
  });
  if (!has_all_terms) estimate_from_own_terms(cube, problem, record, state->holdings);
  if (problem.order == 4 && problem.statistic == Statistic::cumulants) {
    subtract_pairs(state->holding(2).gather(cube), state->holding(4));
  }
  return Moments{state};
}

}  // namespace higher_order

Moments moments(Cube& cube, const Samples& block, const MomentOptions& options) {
  using namespace higher_order;
  const Blocks blocks = survey_blocks(cube, "moments", block.values(), options);
  const Problem problem{"moments", blocks.layout.total(), options};
  require_room(cube, problem, options, Form::packed, 0);
  return estimate(cube, blocks, problem, options.partition);
}

void require_room(Cube& cube, std::uint64_t samples, const MomentOptions& options, Form form) {
  higher_order::survey_blocks(cube, "moments", {}, options,
                              {samples, static_cast<std::uint64_t>(form)});
  higher_order::require_room(cube, {"moments", samples, options}, options, form, samples);
}

}  // namespace xorcube::signal
