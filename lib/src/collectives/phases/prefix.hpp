// Makes a scan and an exscan of the whole cube from a method of computing prefixes on one team.
#pragma once

#include <optional>

#include "collectives/algorithm.hpp"

namespace xorcube {

enum class Prefix : std::uint8_t { inclusive, exclusive };

struct PrefixMethod {
  /// Returns where this member's prefix lies, which lasts until the next round; the exclusive one
  /// of member 0 is empty. `home` is free to use, and may be `value`.
  std::optional<Slice> (*build)(Builder& schedule, const Team& team, Prefix prefix,
                                const Tuning& tuning, Slice value, Slice home);
  Cost (*cost)(const Load& load, const Tier& tier, Prefix prefix, const Tuning& tuning);
};

/// Where there are several runs, each scans itself, their last ranks scan the runs' totals, and
/// every rank puts what precedes its run before its own prefix.
void build_prefixes(const PrefixMethod& method, Builder& schedule, const Shape& shape,
                    const Tuning& tuning);
Cost prefixes_cost(const PrefixMethod& method, const Load& load, const Tuning& tuning);

/// Turns inclusive prefixes into exclusive ones. The last member's is not used.
std::optional<Slice> pass_to_next(Builder& schedule, const Team& team, Slice inclusive);

/// Completes an Algorithm with the `build` and `cost` of a method.
template <const PrefixMethod& Method>
constexpr Algorithm prefix_algorithm(Operation operation, Algorithm algorithm) {
  algorithm.operation = operation;
  algorithm.build = [](Builder& schedule, const Shape& shape, const Tuning& tuning) {
    build_prefixes(Method, schedule, shape, tuning);
  };
  algorithm.cost = [](const Load& load, const Tuning& tuning) {
    return prefixes_cost(Method, load, tuning);
  };
  return algorithm;
}

}  // namespace xorcube
