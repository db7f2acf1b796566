#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>

#include "runtime/plan.hpp"

namespace xorcube {

/// A collective from outside the registry, which writes its own schedule. Its calls are cached,
/// queued, checked and reported like any other. Their `operation` says only whether all ranks must
/// pass the same length (allreduce) or not (exchange), and their `argument` is the recipe's to
/// read.
struct Recipe {
  /// Both are literals.
  std::string_view name;
  std::string_view algorithm;
  /// Throws an Error if the call makes no sense.
  std::function<Schedule(const detail::Call& call, int ranks, Viewpoint viewpoint)> write;
  /// Of whatever else the schedule depends on; the same on all ranks.
  std::uint64_t fingerprint = 0;
  /// Whether the schedule allows for an output that starts where the input does.
  bool works_in_place = true;
  /// Tells recipes apart in the plan cache, where an address might be a dead recipe's.
  std::uint64_t serial = next_serial();

  /// The same on all ranks that make the same call.
  std::uint64_t identify(const detail::Call& call) const {
    const std::hash<std::string_view> hash;
    return mix(mix(mix(hash(name), hash(algorithm)), fingerprint), call.argument);
  }

  static std::uint64_t next_serial() {
    static std::atomic<std::uint64_t> latest = 0;
    return ++latest;
  }
};

inline std::string_view name_of(const detail::Call& call, const Recipe* recipe) {
  return recipe != nullptr ? recipe->name : name_of(call.operation);
}

}  // namespace xorcube
