#pragma once

#include <cstddef>
#include <vector>

#include "collectives/algorithm.hpp"
#include "transport/mismatch.hpp"

namespace xorcube {

/// A schedule that runs `times` in a row, each time on the next `count` elements of the vector.
struct Pass {
  Schedule schedule;
  std::size_t count = 0;
  std::size_t times = 1;
};

/// Everything that can be worked out about a call before its buffers are known.
struct Plan {
  Operation operation = Operation::barrier;
  const Algorithm* algorithm = nullptr;
  std::size_t element_size = 1;
  /// The same on all ranks that agree about the call.
  Stamp signature = 0;
  std::vector<Pass> passes;
  std::size_t scratch_bytes = 0;
  /// Of an input that must be copied before the output overwrites it.
  std::size_t staged_bytes = 0;
  std::size_t payload_bytes = 0;
};

/// Folds `value` into a hash.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 23) ^ value) * 0x9e3779b97f4a7c15;
}

}  // namespace xorcube
