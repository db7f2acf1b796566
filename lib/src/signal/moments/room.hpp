// Which partition a job takes, and whether it fits in memory.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "signal/moments/problem.hpp"

namespace xorcube::signal::higher_order {

/// `wanted`, or else the one that the model prefers. It is the same on all ranks.
Partition choose_partition(const Cube& cube, const Problem& problem, Partition wanted);

/// In bytes.
struct Footprint {
  /// If the ranks have yet to read so many, in all.
  Footprint with_samples(const Cube& cube, std::uint64_t samples) const {
    return {result, peak + static_cast<double>(samples) / cube.size() * sizeof(double)};
  }

  double result = 0;  ///< on all ranks together
  double peak = 0;    ///< on any one rank
};

/// Without the caller's samples.
Footprint footprint_of(const Cube& cube, const Problem& problem, Partition wanted, Form form);

/// A job whose memory grows with one setting.
struct Demand {
  std::string_view call;
  std::string_view setting_name;  ///< such as "lag"
  std::string_view flag;          ///< the command's option for it
  std::uint64_t setting = 0;
  std::function<Footprint(std::uint64_t setting)> footprint;
  /// What else would help, if a rank had so many bytes.
  std::function<std::string(double bytes)> advice = {};
};

/// Throws on all ranks unless the job fits, and names the largest setting that would. Collective.
void require_room(Cube& cube, std::optional<std::uint64_t> limit, const Demand& demand);

/// `unread` is the samples that the ranks have yet to read.
void require_room(Cube& cube, const Problem& problem, const MomentOptions& options, Form form,
                  std::uint64_t unread);

}  // namespace xorcube::signal::higher_order
