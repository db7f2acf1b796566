#include <algorithm>

#include <xorcube/moments.hpp>

#include "signal/moments/deal.hpp"
#include "signal/moments/domain.hpp"

namespace xorcube::signal {
namespace higher_order {
namespace {

/// Of the terms before `end`, those that an entry of `plane` has: the others leave their segment.
std::uint64_t terms_before(const Segmentation& segments, std::uint64_t plane, std::uint64_t end) {
  const std::uint64_t per_segment = segments.length - plane;
  return end / segments.length * per_segment + std::min(end % segments.length, per_segment);
}

double multiply_adds(const Segmentation& segments, int order, Run run, Interval terms) {
  const Interval entries{run.first, run.first + run.count};
  double total = 0;
  for (auto plane = plane_of(order, run.first); entries_before(order, plane) < entries.end;
       ++plane) {
    const Interval whole{entries_before(order, plane), entries_before(order, plane + 1)};
    total += static_cast<double>(overlap_of(entries, whole).size()) *
             static_cast<double>(terms_before(segments, plane, terms.end) -
                                 terms_before(segments, plane, terms.begin));
  }
  return total;
}

}  // namespace
}  // namespace higher_order

std::vector<double> count_multiply_adds(std::uint64_t samples, const MomentOptions& options,
                                        int ranks) {
  using namespace higher_order;
  const Problem problem{"count_multiply_adds", samples, options};
  if (options.partition == Partition::automatic || ranks < 1) {
    throw Error{"count_multiply_adds: it needs a partition, and at least one rank"};
  }
  if (entries_before(problem.order, static_cast<double>(problem.max_lag)) > 0x1p60) {
    throw Error{"count_multiply_adds: the result has too many entries for any machine"};
  }
  const Segmentation& segments = problem.segments;
  std::vector<double> work(ranks);
  for (int order = 2; order <= problem.order; ++order) {
    const Deal deal{problem, order, ranks, options.partition};
    for (int rank = 0; rank < ranks; ++rank) {
      if (options.partition == Partition::samples) {
        work[rank] +=
            multiply_adds(segments, order, {0, deal.entries()}, terms_of(segments, ranks, rank));
        continue;
      }
      for (const Run& run : deal.runs(rank)) {
        work[rank] += multiply_adds(segments, order, run, {0, segments.terms()});
      }
    }
  }
  return work;
}

}  // namespace xorcube::signal
