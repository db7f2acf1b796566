#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/planner.hpp"

namespace xorcube {

/// The plans of recent calls. A hit allocates nothing.
class PlanCache {
 public:
  explicit PlanCache(Planner planner) : planner_{std::move(planner)} {}

  /// The quick way to the plan of a call that has no lists and has been seen before, or else null.
  const Plan* find(const detail::Call& call, const Recipe* recipe) const {
    if (call.uneven != nullptr || !call.algorithm.empty()) return nullptr;
    const Key key{call, recipe};
    const Entry* const entry = entries_[index_of(key, key.hash(), {})].get();
    return entry != nullptr ? &entry->plan : nullptr;
  }

  /// Throws if the call's arguments make no sense.
  std::shared_ptr<const Plan> plan_for(const detail::Call& call, const Recipe* recipe = nullptr);

 private:
  /// What a plan depends on, apart from lists of any length.
  struct Key {
    static constexpr auto apart = std::numeric_limits<std::ptrdiff_t>::min();

    Key(const detail::Call& call, const Recipe* recipe)
        : kind{call.element_size << 20 | static_cast<std::size_t>(call.operation) << 12 |
               static_cast<std::size_t>(call.init != nullptr) << 11 |
               static_cast<std::size_t>(call.combiner.freedom) << 8 |
               static_cast<std::size_t>(call.combiner.builtin) << 4 |
               static_cast<std::size_t>(call.combiner.number)},
          input_count{call.input_count},
          output_count{call.output_count},
          argument{call.argument},
          overlap{overlap_distance(call).value_or(apart)},
          serial{recipe != nullptr ? recipe->serial : 0} {}

    std::uint64_t hash() const {
      return mix(input_count + 3 * output_count,
                 kind + serial + std::rotl(static_cast<std::uint64_t>(argument), 44));
    }
    bool operator==(const Key&) const = default;

    std::size_t kind;
    std::size_t input_count;
    std::size_t output_count;
    std::int64_t argument;
    std::ptrdiff_t overlap;
    std::uint64_t serial;  ///< of the recipe, if there is one
  };

  struct Entry {
    Key key;
    std::vector<std::size_t> lists;
    Plan plan;
  };

  static constexpr int index_bits = 10;

  /// Where the entry is, or would go.
  std::size_t index_of(const Key& key, std::uint64_t hash,
                       std::span<const std::size_t> lists) const {
    std::size_t index = hash >> (64 - index_bits);
    while (entries_[index] &&
           !(entries_[index]->key == key && std::ranges::equal(entries_[index]->lists, lists))) {
      index = (index + 1) % entries_.size();
    }
    return index;
  }

  std::uint64_t note_lists(const detail::Call& call, std::uint64_t hash);

  std::array<std::shared_ptr<const Entry>, std::size_t{1} << index_bits> entries_;
  Planner planner_;
  std::vector<std::size_t> lists_;  // of the call being looked up
  std::size_t entry_count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace xorcube
