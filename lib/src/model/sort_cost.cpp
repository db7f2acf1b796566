// The formulas assume keys in random order, which is the dearest case. Most sorts evaluate them,
// so they allocate nothing.
#include "model/sort_cost.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <xorcube/error.hpp>

#include "topology/bits.hpp"

namespace xorcube {
namespace {

/// The memory that any sort may take, whatever its blocks.
constexpr double free_bytes = 1 << 20;

/// Local work per element, in units of one of the log2 n levels of a sort of doubles.
struct Effort {
  double sort_level;
  double merge;
};

Effort effort_for(SortKeys keys, double width) {
  const double words = width / 8;
  switch (keys) {
    case SortKeys::numbers: return {0.5 + words / 2, 3 * words};
    case SortKeys::radix_keys: return {1 + words / 2, 7 + words};
    default: return {3.5 + words / 4, 7 + words};
  }
}

double seconds_per_level(const Profile& profile, double count) {
  constexpr double typical = 4e-10;
  const auto measured = profile.local.find("sort");
  if (measured == profile.local.end() || measured->second.empty()) return typical;
  // Shorter sorts are mostly the cost of the call.
  count = std::max(count, 1024.0);
  return seconds_for(measured->second, 8 * count) / (count * std::log2(count));
}

/// Adds up the steps of one algorithm on its busiest rank.
class Bill {
 public:
  Bill(const SortPrices& prices, const SortAlgorithm& algorithm, const SortLoad& load)
      : prices_{prices},
        load_{load},
        tier_{load.placement->flat()},
        dimensions_{ceil_log2(tier_.size)},
        count_{works_packed(algorithm, load) ? std::ceil(load.total / tier_.size)
                                             : load.largest_block},
        width_{load.width + (needs_indices(algorithm, load) ? 8 : 0)},
        effort_{effort_for(load.keys, width_)},
        level_{seconds_per_level(prices.profile, count_) * load.placement->crowding()} {
    // The block sizes, and the agreement to go ahead.
    all_gather(32);
    all_reduce(4);
    if (width_ != load.width) copy(2 * count_);
    if (works_packed(algorithm, load) && !load.packed) {
      copy(2 * count_);
      if (tier_.size > 1) swap(tier_.farthest(), load.largest_block * load.width / 2, 2);
    }
    if (algorithm.method != SortMethod::radix) {
      compute(count_ * std::log2(std::max(count_, 1.0)) * effort_.sort_level);
    }
  }

  SortCost total() const { return cost_; }

  void bitonic() {
    for (int j = 0; j < dimensions_; ++j) compare_splits(tier_.edge(1 << j), dimensions_ - j);
  }

  void odd_even() {
    if (tier_.size == 1) return;
    compare_splits(tier_.shift(1), tier_.size == 2 ? 1 : tier_.size);
  }

  void splitters() {
    if (tier_.size == 1) return;
    const double targets = tier_.size - 1;
    const auto each = static_cast<double>(sort_tuning::samples(bytes_per_key(), tier_.size - 1));
    double candidates = load_.total / targets;
    double searched = count_;  // a rank's own keys in a window
    for (bool found = false; !found; candidates = 2 * candidates / std::max(each, 3.0)) {
      const double drawn = targets * std::min(each, candidates);
      all_reduce(8 * targets);
      all_reduce(drawn * width_);
      all_reduce(drawn * 8);
      compute(drawn * (40 + 6 * std::log2(1 + searched)));
      searched = 2 * candidates / each / tier_.size;
      found = candidates <= each;
    }
    all_to_all();
    merge(count_ * std::ceil(std::log2(std::clamp<double>(count_, 1, tier_.size))));
  }

  void radix() {
    constexpr double buckets = 1 << sort_tuning::digit_bits;
    const double key_bits = 8 * std::min(load_.width, 8.0);
    for (int pass = 0; pass * sort_tuning::digit_bits < key_bits; ++pass) {
      compute(2 * (count_ + buckets) * (5 + width_ / 8));
      all_reduce(8 * buckets);
      all_reduce(8 * buckets);
      all_to_all();
    }
    cost_.eligible = load_.keys != SortKeys::comparison;
  }

  void quicksort() {
    if (tier_.size == 1) return;
    const int levels = floor_log2(tier_.size);
    const double held = load_.total / (1 << levels);
    const auto sketch = static_cast<double>(sort_tuning::sketch(bytes_per_key()));
    for (int j = 0; j < dimensions_; ++j) {
      const Edge edge = tier_.edge(1 << j);
      const double trades = j < levels ? 2 : 1;
      swap(edge, 8, trades);
      swap(edge, held * width_ / 2, trades);
      merge(trades * held);
      const int sketches = ceil_div(levels - j, sort_tuning::dimensions_per_sketch);
      swap(edge, sketch * width_, sketches);
      merge(sketches * 3 * sketch);
    }
    all_gather(8);
    swap(tier_.farthest(), held * width_ / 2);
    // Three buffers, with room for chance.
    cost_.eligible = 4 * held * width_ <= free_bytes;
  }

  void gather() {
    all_gather(load_.total / tier_.size * width_);
    merge(load_.total * dimensions_);
    compute(40.0 * tier_.size);
    cost_.eligible = 4 * load_.total * width_ <= free_bytes;
  }

 private:
  std::size_t bytes_per_key() const { return static_cast<std::size_t>(width_); }

  void compute(double levels) { cost_.computing += levels * level_; }
  void merge(double keys) { compute(keys * effort_.merge); }
  void copy(double keys) { compute(keys * width_ / 8); }

  double exchange_seconds(Edge edge, double bytes, double messages = 1) const {
    return prices_.seconds(Traffic{edge, bytes, messages, 1, true});
  }

  /// Data-dependent messages are planned anew each time.
  void swap(Edge edge, double bytes, double times = 1) {
    constexpr double planning = 1000;
    cost_.communicating += times * exchange_seconds(edge, bytes);
    compute(times * planning);
  }

  void compare_splits(Edge edge, double times) {
    const auto probes = static_cast<double>(sort_tuning::probes(bytes_per_key()));
    const double rounds = std::max(1.0, std::ceil(std::log(count_ + 1) / std::log(probes + 1)));
    swap(edge, std::min(count_, probes) * width_, times * rounds);
    swap(edge, count_ * width_ / 2, times);
    merge(times * count_);
  }

  /// Collectives go through one rank of each node, and several ranks meet in a round if that pays.
  template <class Round>
  double over_dimensions(Round round_seconds) const {
    double best = 0;
    for (int stride = 1; stride <= std::min(dimensions_, 4); ++stride) {
      double seconds = 0;
      for (int j = 0; j < dimensions_; j += stride) {
        const int span = std::min(stride, dimensions_ - j);
        const Edge edge = tier_.edge(1 << (j + span - 1)).alone();
        seconds += round_seconds(edge, 1 << j, (1 << span) - 1);
      }
      best = stride == 1 ? seconds : std::min(best, seconds);
    }
    return best;
  }

  void all_reduce(double bytes) {
    const double whole = over_dimensions(
        [&](Edge edge, int, int peers) { return exchange_seconds(edge, bytes, peers); });
    const double halving = over_dimensions([&](Edge edge, int done, int peers) {
      return 2 * exchange_seconds(edge, bytes / done / (peers + 1), peers);
    });
    cost_.communicating += std::min(whole, halving);
  }

  void all_gather(double bytes) {
    for (int j = 0; j < dimensions_; ++j) {
      cost_.communicating += exchange_seconds(tier_.edge(1 << j).alone(), bytes * (1 << j));
    }
  }

  /// The counts over the dimensions, and then the keys directly.
  void all_to_all() {
    if (tier_.size == 1) return;
    for (int j = 0; j < dimensions_; ++j) {
      cost_.communicating += exchange_seconds(tier_.edge(1 << j), 4.0 * tier_.size);
    }
    const double peers = std::clamp<double>(count_, 1, tier_.size - 1);
    cost_.communicating += exchange_seconds(tier_.farthest(), count_ * width_ / (peers + 1), peers);
    compute(1000 + 200 * peers);
    copy(count_);
  }

  const SortPrices& prices_;
  const SortLoad& load_;
  const Tier& tier_;
  int dimensions_;
  double count_;
  double width_;
  Effort effort_;
  double level_;
  SortCost cost_;
};

}  // namespace

bool needs_indices(const SortAlgorithm& algorithm, const SortLoad& load) {
  const int stable_up_to = algorithm.network ? 2 : 1;
  return load.stable && !algorithm.stable && load.placement->size() > stable_up_to;
}

/// The others pack once a copy and a buffer together are no larger than the largest block.
bool works_packed(const SortAlgorithm& algorithm, const SortLoad& load) {
  return algorithm.network ||
         load.largest_block >= 2 * std::ceil(load.total / load.placement->size());
}

SortCost sort_cost(const SortPrices& prices, const SortAlgorithm& algorithm, const SortLoad& load) {
  Bill bill{prices, algorithm, load};
  switch (algorithm.method) {
    case SortMethod::bitonic: bill.bitonic(); break;
    case SortMethod::odd_even: bill.odd_even(); break;
    case SortMethod::splitters: bill.splitters(); break;
    case SortMethod::radix: bill.radix(); break;
    case SortMethod::quicksort: bill.quicksort(); break;
    case SortMethod::gather: bill.gather(); break;
  }
  return bill.total();
}

void require_sort_algorithm(std::string_view name, SortKeys keys) {
  if (name.empty()) return;
  const auto* found = std::ranges::find(sort_algorithms, name, &SortAlgorithm::name);
  if (found == sort_algorithms.end()) {
    std::vector<std::string_view> names;
    for (const SortAlgorithm& algorithm : sort_algorithms) {
      if (algorithm.method != SortMethod::gather) names.push_back(algorithm.name);
    }
    throw Error{
        fmt::format("sort has no algorithm \"{}\"; it has {}", name, fmt::join(names, ", "))};
  }
  if (found->method == SortMethod::radix && keys == SortKeys::comparison) {
    throw Error{"radix sort needs keys that are numbers, under less or greater"};
  }
}

const SortAlgorithm& choose_sort(const SortPrices& prices, const SortLoad& load,
                                 std::string_view name) {
  const SortAlgorithm* best = nullptr;
  SortCost lowest;
  for (const SortAlgorithm& algorithm : sort_algorithms) {
    if (!name.empty() && algorithm.name != name) continue;
    // Radix sort moves every key once for each digit, so it cannot beat splitters.
    if (name.empty() && algorithm.method == SortMethod::radix) continue;
    const SortCost cost = sort_cost(prices, algorithm, load);
    if (best == nullptr || (cost.eligible && cost.seconds() < lowest.seconds() * (1 - 1e-9))) {
      best = &algorithm;
      lowest = cost;
    }
  }
  return *best;
}

namespace sort_tuning {

std::size_t probes(std::size_t width) { return std::clamp<std::size_t>(1024 / width, 3, 64); }

std::size_t samples(std::size_t width, std::size_t splitters) {
  constexpr std::size_t round_bytes = 32 << 10;
  const std::size_t fewest = width <= 256 ? 8 : 2;
  return std::clamp<std::size_t>(round_bytes / (splitters * (width + 8)), fewest, 48);
}

std::size_t sketch(std::size_t width) { return std::clamp<std::size_t>(4096 / width, 16, 128); }

}  // namespace sort_tuning
}  // namespace xorcube
