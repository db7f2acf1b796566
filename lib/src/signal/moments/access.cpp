// Holding the estimates, and reading them where they lie.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <functional>

#include <xorcube/moments.hpp>
#include <xorcube/together.hpp>

#include "signal/moments/domain.hpp"
#include "signal/moments/state.hpp"

namespace xorcube::signal {
namespace higher_order {

Holding::Holding(Deal order_deal, int rank) : deal{std::move(order_deal)}, runs{deal.runs(rank)} {
  std::size_t count = 0;
  for (const Run& run : runs) offsets.push_back(std::exchange(count, count + run.count));

  // Huge pages, aligned by hand: an aligned allocation is mapped and zeroed anew for every call,
  // which can take a fifth of its time, while a plain one comes back from the last result.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t bytes = count * sizeof(double);
  std::size_t room = bytes + (bytes >= huge_page ? huge_page : 0);
  memory = std::make_unique_for_overwrite<double[]>(room / sizeof(double));
  void* start = memory.get();
  if (bytes >= huge_page) {
    madvise(std::align(huge_page, bytes, start, room), bytes / huge_page * huge_page,
            MADV_HUGEPAGE);
  }
  values = {static_cast<double*>(start), count};
}

const double* Holding::find(std::uint64_t index) const {
  const auto after = std::ranges::upper_bound(runs, index, {}, &Run::first) - runs.begin();
  if (after == 0 || index - runs[after - 1].first >= runs[after - 1].count) return nullptr;
  return &values[offsets[after - 1] + (index - runs[after - 1].first)];
}

std::vector<double> Holding::gather(Cube& cube) const {
  std::vector<double> by_rank;
  std::vector<double> packed;
  fail_together(cube, [&] {
    by_rank.resize(deal.entries());
    packed.resize(deal.entries());
  });
  cube.allgatherv(values, by_rank, deal.counts());
  const double* next = by_rank.data();
  for (int rank = 0; rank < cube.size(); ++rank) {
    for (const Run& run : deal.runs(rank)) {
      std::copy_n(std::exchange(next, next + run.count), run.count, &packed[run.first]);
    }
  }
  return packed;
}

namespace {

/// The packed index of the estimate at `lags`, or none if it is 0 for want of terms. A product of
/// samples does not depend on their order, so the lags may be counted from the earliest.
std::optional<std::uint64_t> locate(const Moments::State& state, Moments::Lags lags) {
  const int order = static_cast<int>(lags.size()) + 1;
  state.require_order(order);
  std::array<std::int64_t, highest_order> times{};
  std::ranges::copy(lags, times.begin());
  std::ranges::partial_sort(times.begin(), times.begin() + order, times.begin() + order,
                            std::greater{});
  std::array<std::uint64_t, highest_order> from_earliest{};
  for (int i = 0; i < order; ++i) {
    from_earliest[i] = static_cast<std::uint64_t>(times[i]) - times[order - 1];
  }

  const Problem& problem = state.problem;
  const std::uint64_t extent = from_earliest.front();
  if (extent <= problem.max_lag) return index_of(std::span{from_earliest}.first(lags.size()));
  const bool plain_sum =
      !problem.unbiased && !(order == 4 && problem.statistic == Statistic::cumulants);
  if (plain_sum && extent >= problem.segments.length) return std::nullopt;
  throw Error{
      fmt::format("moments: the lags ({}) and 0 span {}, but the largest lag computed is {}",
                  fmt::join(lags, ", "), extent, problem.max_lag)};
}

}  // namespace
}  // namespace higher_order

void Moments::State::require_order(int order) const {
  if (order >= 1 && order <= problem.order) return;
  throw Error{fmt::format("moments: orders 1 to {} were computed, not {}", problem.order, order)};
}

void Moments::State::require_order(const Cube& cube, int order) const {
  require_order(order);
  if (cube.size() == ranks) return;
  throw Error{fmt::format("moments: the estimates lie on {} ranks, but this cube has {}", ranks,
                          cube.size())};
}

int Moments::order() const { return state_->problem.order; }

std::uint64_t Moments::max_lag() const { return state_->problem.max_lag; }

Partition Moments::partition() const { return state_->partition; }

std::optional<double> Moments::find(Lags lags) const {
  const std::optional<std::uint64_t> index = higher_order::locate(*state_, lags);
  if (!index || lags.size() == 0) {
    return state_->rank == 0 ? std::optional{index ? state_->mean : 0} : std::nullopt;
  }
  const double* const value = state_->holding(static_cast<int>(lags.size()) + 1).find(*index);
  return value != nullptr ? std::optional{*value} : std::nullopt;
}

double Moments::at(Cube& cube, Lags lags) const {
  const int order = static_cast<int>(lags.size()) + 1;
  state_->require_order(cube, order);
  const std::optional<std::uint64_t> index = higher_order::locate(*state_, lags);
  const int owner = index && order > 1 ? state_->holding(order).deal.owner(*index) : 0;
  std::array value{find(lags).value_or(0)};
  cube.broadcast(value, Root{owner});
  return value.front();
}

Moments::Share Moments::share(int order) const {
  state_->require_order(order);
  if (order > 1) return {state_->holding(order).values, state_->holding(order).runs};
  static constexpr Run only_entry{0, 1};
  const std::size_t count = state_->rank == 0 ? 1 : 0;
  return {{&state_->mean, count}, {&only_entry, count}};
}

std::vector<double> Moments::gather(Cube& cube, int order) const {
  state_->require_order(cube, order);
  return order > 1 ? state_->holding(order).gather(cube) : std::vector{at(cube, {})};
}

}  // namespace xorcube::signal
