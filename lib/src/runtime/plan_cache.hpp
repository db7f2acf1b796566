#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "runtime/planner.hpp"

namespace xorcube {

/// The plans of recent calls. A hit allocates nothing.
class PlanCache {
 public:
  explicit PlanCache(const Fabric& fabric) : planner_{fabric} {}

  /// The reference lasts until the next call.
  const std::shared_ptr<const Plan>& plan_for(const detail::Call& call) {
    const Key key{call};
    std::uint64_t hash = key.hash();
    lists_.clear();
    if (call.uneven != nullptr || !call.algorithm.empty()) hash = note_lists(call, hash);
    std::size_t index = hash >> (64 - index_bits);
    for (; entries_[index]; index = (index + 1) % entries_.size()) {
      const Entry& entry = *entries_[index];
      if (entry.key == key && entry.lists == lists_) return entry.plan;
    }
    return insert(call, key, hash);
  }

 private:
  /// What a plan depends on, apart from lists of any length.
  struct Key {
    static constexpr auto apart = std::numeric_limits<std::ptrdiff_t>::min();

    explicit Key(const detail::Call& call)
        : kind{call.element_size << 16 | static_cast<std::size_t>(call.operation) << 8 |
               static_cast<std::size_t>(call.combiner.freedom)},
          input_count{call.input_count},
          output_count{call.output_count},
          argument{call.argument},
          overlap{overlap_distance(call).value_or(apart)} {}

    std::uint64_t hash() const {
      return mix(mix(kind, input_count) + mix(output_count, argument), overlap);
    }
    bool operator==(const Key&) const = default;

    std::size_t kind;
    std::size_t input_count;
    std::size_t output_count;
    std::int64_t argument;
    std::ptrdiff_t overlap;
  };

  struct Entry {
    Key key;
    std::vector<std::size_t> lists;
    std::shared_ptr<const Plan> plan;
  };

  static constexpr int index_bits = 10;

  std::uint64_t note_lists(const detail::Call& call, std::uint64_t hash);
  const std::shared_ptr<const Plan>& insert(const detail::Call& call, const Key& key,
                                            std::uint64_t hash);

  Planner planner_;
  std::vector<std::size_t> lists_;  // of the call being looked up
  std::size_t entry_count_ = 0;
  std::size_t bytes_ = 0;
  std::array<std::unique_ptr<Entry>, std::size_t{1} << index_bits> entries_;
};

}  // namespace xorcube
