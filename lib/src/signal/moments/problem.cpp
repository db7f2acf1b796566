#include "signal/moments/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "signal/moments/domain.hpp"

namespace xorcube::signal::higher_order {

Interval overlap_of(Interval a, Interval b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

Segmentation::Segmentation(std::string_view call, std::uint64_t sample_count,
                           const Segments& segments)
    : samples{sample_count},
      length{segments.length.value_or(samples)},
      hop{length - segments.overlap} {
  if (samples == 0) throw Error{fmt::format("{}: the signal has no samples", call)};
  if (length == 0 || length > samples) {
    throw Error{fmt::format("{}: a segment must have from 1 to the signal's {} samples, not {}",
                            call, samples, length)};
  }
  if (segments.overlap > 0 && !segments.length) {
    throw Error{fmt::format("{}: an overlap needs a length for the segments", call)};
  }
  if (segments.overlap >= length) {
    throw Error{fmt::format("{}: segments of {} samples must overlap by fewer, not by {}", call,
                            length, segments.overlap)};
  }
  count = (samples - length) / hop + 1;
  if (count > std::numeric_limits<std::int64_t>::max() / length) {
    throw Error{fmt::format("{}: {} segments of {} samples are too many", call, count, length)};
  }
}

Interval Segmentation::places(Interval terms, std::uint64_t segment) const {
  const std::uint64_t start = segment * length;
  const Interval own = overlap_of(terms, {start, start + length});
  return own.empty() ? Interval{} : Interval{own.begin - start, own.end - start};
}

Interval Segmentation::touched_by(Interval terms) const {
  return terms.empty() ? Interval{} : Interval{terms.begin / length, (terms.end - 1) / length + 1};
}

Problem::Problem(std::string_view call_name, std::uint64_t samples, const MomentOptions& options)
    : call{call_name},
      segments{call, samples, options.segments},
      order{options.order},
      max_lag{options.max_lag.value_or(segments.length - 1)},
      statistic{options.statistic},
      unbiased{options.unbiased},
      summation{options.summation} {
  if (order < 1 || order > highest_order) {
    throw Error{fmt::format("{}: the order must be 1, 2, 3 or 4, not {}", call, order)};
  }
  if (max_lag >= segments.length) {
    throw Error{fmt::format("{}: {} of {} samples has no lag {}; its largest is {}", call,
                            options.segments.length ? "a segment" : "a signal", segments.length,
                            max_lag, segments.length - 1)};
  }
  if (order == 1) max_lag = 0;
}

Interval terms_of(const Segmentation& segments, int ranks, int rank) {
  return {even_cut(segments.terms(), ranks, rank), even_cut(segments.terms(), ranks, rank + 1)};
}

}  // namespace xorcube::signal::higher_order
