#include "array/sort/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include <xorcube/detail/sort_call.hpp>
#include <xorcube/together.hpp>

#include "array/sort/compare_split.hpp"
#include "array/sort/indexed.hpp"
#include "runtime/engine.hpp"
#include "runtime/report.hpp"

namespace xorcube::sorting {
namespace {

SortKeys keys_of(const detail::Ordering& ordering) {
  if (ordering.is_vectorised()) return SortKeys::numbers;
  return ordering.radix_loops() != nullptr ? SortKeys::radix_keys : SortKeys::comparison;
}

KeyShape shape_of(const detail::Ordering& ordering, bool indexed) {
  const KeyShape plain{ordering.width, ordering.alignment};
  return indexed ? plain.indexed() : plain;
}

const SortAlgorithm& algorithm_for(Engine& engine, const SortLoad& load, std::string_view name) {
  const SortPrices prices{[&](const Traffic& traffic) { return engine.model().seconds(traffic); },
                          engine.fabric().settings.profile};
  if (!name.empty()) return choose_sort(prices, load, name);

  // Pricing all algorithms takes as long as sorting a hundred keys, and programs repeat themselves.
  struct Choice {
    std::weak_ptr<Engine> engine;
    SortLoad load;
    const SortAlgorithm* algorithm = nullptr;
  };
  thread_local Choice latest;
  // A load names its cube by the address of the placement, which a later cube could reuse.
  if (latest.engine.expired() || latest.load != load) {
    latest = {engine.weak_from_this(), load, &choose_sort(prices, load)};
  }
  return *latest.algorithm;
}

}  // namespace

Layout agree_on_layout(Cube& cube, std::size_t count, std::uint64_t signature, const char* what) {
  struct Entry {
    std::size_t count;
    std::uint64_t signature;
  };
  std::vector<Entry> entries(cube.size());
  cube.allgather(std::array{Entry{count, signature}}, entries);

  std::vector<std::size_t> counts(cube.size());
  for (int rank = 0; rank < cube.size(); ++rank) {
    if (entries[rank].signature != entries[0].signature) {
      throw Error{fmt::format("ranks 0 and {} differ in {}", rank, what)};
    }
    counts[rank] = entries[rank].count;
  }
  return Layout{counts};
}

std::size_t largest_block(const Cube& cube, const Layout& layout) {
  std::size_t largest = 0;
  for (int rank = 0; rank < cube.size(); ++rank) largest = std::max(largest, layout.count(rank));
  return largest;
}

void reserve_together(Cube& cube, std::size_t most_bytes, const std::function<void()>& reserve) {
  constexpr std::size_t trifle = 64 << 10;
  most_bytes <= trifle ? reserve() : fail_together(cube, reserve);
}

SortPlan plan_sort(Cube& cube, std::size_t count, const detail::Ordering& ordering, bool stable,
                   std::uint64_t variant, Options options) {
  const SortKeys keys = keys_of(ordering);
  const auto check_name = [&] { require_sort_algorithm(options.algorithm, keys); };
  std::uint64_t signature = mix(mix(ordering.width, variant), 4 * stable + static_cast<int>(keys));
  for (const char letter : options.algorithm) signature = mix(signature, letter);

  Layout given = [&] {
    try {
      return agree_on_layout(cube, count, signature,
                             "the element type, the order, stability or the algorithm of a sort");
    } catch (const Error&) {
      fail_together(cube, check_name);  // a name that does not exist says more
      throw;
    }
  }();
  check_name();

  Engine& engine = engine_of(cube);
  const SortLoad load{.placement = &engine.fabric().placement,
                      .total = static_cast<double>(given.total()),
                      .largest_block = static_cast<double>(largest_block(cube, given)),
                      .width = static_cast<double>(ordering.width),
                      .keys = keys,
                      .stable = stable && keys != SortKeys::numbers,
                      .packed = given == Layout::packed(given.total(), cube.size())};
  return {std::move(given), load, algorithm_for(engine, load, options.algorithm)};
}

Job::Job(Cube& cube, const SortPlan& plan, std::span<std::byte> data,
         const detail::Ordering& ordering)
    : cube_{cube},
      plan_{plan},
      data_{data},
      ordering_{ordering},
      indexed_{needs_indices(plan.algorithm, plan.load)},
      shape_{shape_of(ordering, indexed_)},
      layout_{works_packed(plan.algorithm, plan.load)
                  ? Layout::packed(plan.given.total(), cube.size())
                  : plan.given},
      in_place_{!indexed_ && layout_ == plan.given},
      copy_memory_{shape_},
      scratch_memory_{shape_} {
  reserve_together(cube, static_cast<std::size_t>(plan.load.largest_block) * shape_.width, [&] {
    const std::size_t count = layout_.count(cube.rank());
    keys_ = in_place_ ? KeySpan{data.data(), count, shape_.width} : copy_memory_.reserve(count);
    scratch_ = scratch_memory_.reserve(std::max(scratch_across(), ordering.room_to_sort(count)));
  });
  if (!in_place_) redistribute(cube, ordering.width, plan.given, data.data(), layout_, elements());
}

std::size_t Job::scratch_across() const {
  return plan_.algorithm.network ? scratch_count(layout_.count(0), shape_.width) : keys_.count;
}

void Job::sort() {
  const KeySpan plain{keys_.data, keys_.count, ordering_.width};
  const auto sort_locally = [&] { ordering_.sort(plain.data, plain.count, scratch_.data); };
  ordering_.encode(plain.data, plain.count);
  if (plan_.algorithm.method != SortMethod::radix) {
    ordering_.is_vectorised() ? sort_locally() : fail_together(cube_, sort_locally);
  }

  if (indexed_) {
    attach_indices(plain, layout_.begin(cube_.rank()), keys_);
    sort_across(ThenByIndex{ordering_});
    detach_indices(keys_, plain, nullptr);
  } else {
    try {
      sort_across(ordering_);
    } catch (...) {
      ordering_.decode(plain.data, plain.count);
      throw;
    }
  }
  ordering_.decode(plain.data, plain.count);
}

void Job::sort_across(const detail::Merger& order) {
  const Block block{cube_, order, layout_, shape_, keys_, scratch_.first(scratch_across())};
  if (plan_.algorithm.method == SortMethod::radix) {
    return radix_sort(block, *ordering_.radix_loops());
  }
  if (cube_.size() == 1) return;
  switch (plan_.algorithm.method) {
    case SortMethod::bitonic: return bitonic_sort(block);
    case SortMethod::odd_even: return odd_even_sort(block);
    case SortMethod::splitters: return splitter_sort(block);
    case SortMethod::quicksort: return hypercube_quicksort(block);
    default: return gather_sort(block);
  }
}

void Job::finish() {
  if (!in_place_)
    redistribute(cube_, ordering_.width, layout_, elements(), plan_.given, data_.data());
  if (engine_of(cube_).fabric().reports) {
    add_to_report("sort", plan_.algorithm.name, data_.size(), MPI_Wtime() - started_at_);
  }
}

void carry_out(Cube& cube, const SortPlan& plan, std::span<std::byte> data,
               const detail::Ordering& ordering) {
  Job job{cube, plan, data, ordering};
  job.sort();
  job.finish();
}

}  // namespace xorcube::sorting

namespace xorcube::detail {

using namespace sorting;

void sort_by(Cube& cube, std::span<std::byte> data, const Ordering& ordering, Ties ties,
             Options options) {
  const SortPlan plan =
      plan_sort(cube, data.size() / ordering.width, ordering, ties == Ties::keep_order, 0, options);
  carry_out(cube, plan, data, ordering);
}

void sort_indexed(Cube& cube, std::span<std::byte> data, std::size_t element_size,
                  std::span<std::uint64_t> indices, const Ordering& ordering, Options options) {
  const KeySpan plain{data.data(), data.size() / element_size, element_size};
  KeyBuffer memory{{ordering.width, ordering.alignment}};
  KeySpan indexed;
  fail_together(cube, [&] {
    if (indices.size() != plain.count) {
      throw Error{fmt::format("sort on rank {}: there are {} elements, but room for {} indices",
                              cube.rank(), plain.count, indices.size())};
    }
    indexed = memory.reserve(plain.count);
  });
  attach_indices(plain, cube.exscan(plain.count, std::size_t{0}, std::plus{}), indexed);
  sort_by(cube, indexed.bytes(), ordering, Ties::keep_order, options);
  detach_indices(indexed, plain, indices.data());
}

}  // namespace xorcube::detail
