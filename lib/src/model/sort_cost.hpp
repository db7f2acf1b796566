// What each way of sorting costs, in closed form. The choice and the predictions both come from
// here, and depend only on what all ranks know.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "model/model.hpp"

namespace xorcube {

/// How keys are compared, from the fastest to the slowest.
enum class SortKeys : std::uint8_t { numbers, radix_keys, comparison };

struct SortLoad {
  const Placement* placement = nullptr;
  double total = 0;          ///< elements
  double largest_block = 0;  ///< likewise
  double width = 8;          ///< of an element, in bytes
  SortKeys keys = SortKeys::numbers;
  bool stable = false;  ///< and keys that tie can differ
  bool packed = true;   ///< every block holds ⌈total / p⌉ elements until they run out

  bool operator==(const SortLoad&) const = default;
};

enum class SortMethod : std::uint8_t { bitonic, odd_even, splitters, radix, quicksort, gather };

struct SortAlgorithm {
  SortMethod method;
  std::string_view name;
  /// If not, a stable sort sends an index with each key.
  bool stable;
  /// A sorting network needs packed blocks, and little room besides.
  bool network;
};

/// Where costs tie, the earlier one is chosen. Gathering is how quicksort ends on a tiny array.
inline constexpr std::array sort_algorithms{
    SortAlgorithm{SortMethod::bitonic, "bitonic", false, true},
    SortAlgorithm{SortMethod::odd_even, "odd-even", true, true},
    SortAlgorithm{SortMethod::splitters, "splitters", true, false},
    SortAlgorithm{SortMethod::radix, "radix", true, false},
    SortAlgorithm{SortMethod::quicksort, "quicksort", false, false},
    SortAlgorithm{SortMethod::gather, "quicksort", true, false}};

/// Whether keys must carry their indices. One compare-split is stable in any network.
bool needs_indices(const SortAlgorithm& algorithm, const SortLoad& load);

/// Whether the algorithm works on packed blocks, in a copy if the caller's are not.
bool works_packed(const SortAlgorithm& algorithm, const SortLoad& load);

struct SortCost {
  double computing = 0;      ///< seconds
  double communicating = 0;  ///< likewise
  /// Whether the automatic choice may take it: it applies, and keeps the bound on memory.
  bool eligible = true;

  double seconds() const { return computing + communicating; }
};

struct SortPrices {
  std::function<double(const Traffic&)> seconds;
  const Profile& profile;  ///< for the rate of a local sort
};

SortCost sort_cost(const SortPrices& prices, const SortAlgorithm& algorithm, const SortLoad& load);

/// Throws an Error unless `name` is empty or that of an algorithm for such keys.
void require_sort_algorithm(std::string_view name, SortKeys keys);

/// The cheapest eligible algorithm, or the one named, which must exist.
const SortAlgorithm& choose_sort(const SortPrices& prices, const SortLoad& load,
                                 std::string_view name = {});

/// The sizes of messages, on which the algorithms and their costs must agree.
namespace sort_tuning {

/// Keys in each probe of a compare-split: about a kibibyte, which costs little more than one key.
std::size_t probes(std::size_t width);
/// Keys that are drawn in each round of the search for each of `splitters`.
std::size_t samples(std::size_t width, std::size_t splitters);
/// Keys in quicksort's sketch of a subcube, and the dimensions whose pivots one sketch gives.
std::size_t sketch(std::size_t width);
inline constexpr int dimensions_per_sketch = 3;
inline constexpr int digit_bits = 11;

}  // namespace sort_tuning
}  // namespace xorcube
