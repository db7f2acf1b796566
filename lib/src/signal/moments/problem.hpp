// What is to be estimated, with the options checked and their defaults filled in.
#pragma once

#include <cstdint>
#include <string_view>

#include <xorcube/moments.hpp>

namespace xorcube::signal::higher_order {

struct Interval {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool empty() const { return end <= begin; }
  std::uint64_t size() const { return empty() ? 0 : end - begin; }
};

Interval overlap_of(Interval a, Interval b);

/// Term t of an estimate starts at place t mod length of segment t / length.
struct Segmentation {
  /// Throws unless the segments fit the samples. Messages start with `call`.
  Segmentation(std::string_view call, std::uint64_t sample_count, const Segments& segments);

  std::uint64_t terms() const { return count * length; }
  /// The places of `segment` at which some of `terms` start.
  Interval places(Interval terms, std::uint64_t segment) const;
  /// The segments that have some of `terms`.
  Interval touched_by(Interval terms) const;

  std::uint64_t samples;
  std::uint64_t length;
  std::uint64_t hop;
  std::uint64_t count = 0;
};

struct Problem {
  /// Throws if the options make no sense for so many samples.
  Problem(std::string_view call_name, std::uint64_t samples, const MomentOptions& options);

  /// For the entries whose largest lag is `plane`.
  double divisor(std::uint64_t plane) const {
    return static_cast<double>(segments.count * (segments.length - (unbiased ? plane : 0)));
  }

  std::string_view call;
  Segmentation segments;
  int order;
  std::uint64_t max_lag;
  Statistic statistic;
  bool unbiased;
  Summation summation;
};

/// A rank's terms when the samples are partitioned.
Interval terms_of(const Segmentation& segments, int ranks, int rank);

}  // namespace xorcube::signal::higher_order
