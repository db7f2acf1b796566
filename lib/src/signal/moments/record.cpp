#include "signal/moments/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include <xorcube/together.hpp>

#include "kernels/spectra.hpp"
#include "signal/moments/deal.hpp"
#include "signal/moments/domain.hpp"
#include "signal/moments/texture.hpp"

namespace xorcube::signal::higher_order {
namespace {

/// Removing a mean can double a sample, and a transform's sums carry a factor of its length.
double largest_safe_sample(const Problem& problem) {
  const auto terms = static_cast<double>(problem.segments.terms());
  const double room = std::numeric_limits<double>::max() / 1024 / terms / terms;
  return std::pow(room, 1.0 / problem.order) / 2;
}

}  // namespace

Record::Record(Cube& cube, const Blocks& blocks, const Problem& problem, Cut cut)
    : problem_{problem},
      cut_{cut},
      ranks_{cube.size()},
      segments_shared_{cut == Cut::anywhere && std::cmp_less(problem.segments.count, ranks_)},
      terms_{terms_on(cube.rank())},
      held_{cut == Cut::none
                ? HeldSamples::spread(cube, blocks, torus_for(problem, ranks_))
                : HeldSamples::fetch(cube, blocks, [this](int rank) { return needs_of(rank); })} {
  find_means(cube);
  if (!std::isfinite(mean_) || largest_ > largest_safe_sample(problem)) {
    refuse_samples(cube, blocks);
  }
}

Interval Record::terms_on(int rank) const {
  const Segmentation& segments = problem_.segments;
  if (cut_ == Cut::none) return {0, segments.terms()};
  if (cut_ == Cut::anywhere) return terms_of(segments, ranks_, rank);
  return {even_cut(segments.count, ranks_, rank) * segments.length,
          even_cut(segments.count, ranks_, rank + 1) * segments.length};
}

std::vector<Interval> Record::needs_of(int rank) const {
  const Segmentation& segments = problem_.segments;
  const Interval terms = terms_on(rank);
  if (terms.empty()) return {};
  const auto [first, end] = segments.touched_by(terms);
  if (!segments_shared_) {
    return {{first * segments.hop, (end - 1) * segments.hop + segments.length}};
  }

  // The terms are fewer than a segment has, so they lie in one or two.
  const auto with_halo = [&](std::uint64_t segment) {
    const Interval places = segments.places(terms, segment);
    const std::uint64_t start = segment * segments.hop;
    return Interval{start + places.begin,
                    start + std::min(places.end + problem_.max_lag, segments.length)};
  };
  Interval low = with_halo(first);
  Interval high = with_halo(end - 1);
  if (high.begin < low.begin) std::swap(low, high);
  if (low.end < high.begin) return {low, high};
  return {{low.begin, std::max(low.end, high.end)}};
}

void Record::find_means(Cube& cube) {
  const Segmentation& segments = problem_.segments;
  const Interval listed =
      segments_shared_ ? Interval{0, segments.count} : segments.touched_by(terms_);
  first_segment_ = listed.begin;
  std::vector<double> sums;
  fail_together(cube, [&] {
    means_.resize(listed.size());
    sums.resize(listed.size());
  });

  // A segment counts on the rank that has its first term.
  const auto counts_here = [&](std::size_t i) {
    const Interval places = segments.places(terms_, first_segment_ + i);
    return places.begin == 0 && !places.empty();
  };
  bool whole = true;
  double plain_total = 0;
  for (double Mean::*const part : {&Mean::rounded, &Mean::rest}) {
    const bool first_pass = part == &Mean::rounded;
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const std::uint64_t segment = first_segment_ + i;
      const std::uint64_t start = segment * segments.hop;
      const Interval places =
          segments_shared_ ? segments.places(terms_, segment) : Interval{0, segments.length};
      sums[i] = 0;
      held_.read({start + places.begin, start + places.end}, [&](std::span<const double> samples) {
        const kernels::Deviations found = kernels::sum_deviations(samples, means_[i].rounded);
        sums[i] += found.sum;
        if (!first_pass) return;
        largest_ = std::max(largest_, found.largest);
        whole = whole && are_whole(samples);
      });
    }
    if (segments_shared_) cube.allreduce(sums, sums, std::plus{});
    for (std::size_t i = 0; i < listed.size(); ++i) {
      means_[i].*part = sums[i] / static_cast<double>(segments.length);
      if (first_pass && counts_here(i)) plain_total += sums[i];
    }
  }

  std::array worst{largest_, whole ? 0.0 : 1.0};
  cube.allreduce(worst, worst, max);
  largest_ = worst[0];
  // An exact total leaves the second pass nothing to add but its own errors.
  const auto terms = static_cast<double>(segments.terms());
  const bool exact = worst[1] == 0 && largest_ * terms <= first_inexact;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    sums[i] = counts_here(i) ? means_[i].rounded + means_[i].rest : 0;
  }
  mean_ = exact ? plain_total : kernels::sum_deviations(sums, 0).sum;
  if (cut_ != Cut::none) mean_ = cube.allreduce(mean_, std::plus{});
  mean_ /= exact ? terms : static_cast<double>(segments.count);
}

void Record::refuse_samples(Cube& cube, const Blocks& blocks) const {
  fail_together(cube, [&] {
    const auto bad = std::ranges::find_if(blocks.own, [](double x) { return !std::isfinite(x); });
    if (bad == blocks.own.end()) return;
    throw Error{fmt::format("{}: sample {} is {}, but all must be finite", problem_.call,
                            blocks.layout.begin(cube.rank()) + (bad - blocks.own.begin()), *bad)};
  });
  throw Error{fmt::format("{}: samples as large as {:.3g} overflow at order {}; scale them down",
                          problem_.call, largest_, problem_.order)};
}

void Record::copy(std::uint64_t segment, Interval places, double* out) const {
  const Mean mean =
      problem_.statistic == Statistic::moments ? Mean{} : means_[segment - first_segment_];
  const std::uint64_t start = segment * problem_.segments.hop;
  held_.read({start + places.begin, start + places.end}, [&](std::span<const double> samples) {
    out = std::ranges::transform(samples, out, [mean](double x) {
            return x - mean.rounded - mean.rest;
          }).out;
  });
}

}  // namespace xorcube::signal::higher_order
