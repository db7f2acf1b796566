// A schedule made ready to run: one flat list, counted in bytes, with each edge's transport known.
#pragma once

#include <bit>
#include <cstddef>
#include <vector>

#include "collectives/algorithm.hpp"
#include "transport/endpoint.hpp"

namespace xorcube {

struct Place {
  Buffer buffer = Buffer::input;
  std::size_t offset = 0;
};

/// Writes `out`: a copy of `left`, or left ∘ right. Receiving is work on Buffer::incoming.
struct Work {
  bool combines = false;
  /// Needs none of the provisions for strides, meetings, long outputs or many initial values.
  bool is_plain = true;
  Place out;
  Place left;
  Place right;
  Strides strides;
  std::optional<Meeting> meeting;
};

struct Instruction {
  enum class Kind : std::uint8_t {
    send,     ///< `work.left`
    receive,  ///< and do `work` on what arrives
    await,    ///< the messages started so far
    compute,
    next_tick,  ///< go back `span` instructions, until `times` ticks are done
    next_tile,  ///< move on `bytes` in the vector, and go back likewise
    finish,
  };

  Kind kind = Kind::finish;
  bool trails_send = false;
  /// A long send within a NUMA domain, whose peer sends about as much back in the same round.
  bool is_answered = false;
  int rank = -1;
  shm::Peer* peer = nullptr;  ///< null where the message goes through MPI
  std::size_t bytes = 0;
  std::size_t segment = 0;  ///< bytes per tick, in a pipeline
  Work work;
  std::size_t lag = 0;
  std::size_t span = 0;
  std::size_t times = 1;
};

/// Everything that can be worked out about a call before its buffers are known.
struct Plan {
  /// Initial values are read from a run of this length, which stays in the first-level cache.
  static constexpr std::size_t init_run_bytes = 2048;

  std::vector<Instruction> instructions;
  std::size_t element_size = 1;
  detail::CombineLoop kernel = nullptr;  ///< for a built-in operator
  /// The same on all ranks that agree about the call.
  Stamp signature = 0;
  std::string_view name;         ///< of the call, for messages
  std::size_t widest_round = 0;  ///< in messages
  std::size_t scratch_bytes = 0;
  /// Of an input that must be copied before the output overwrites it.
  std::size_t staged_bytes = 0;
  std::size_t payload_bytes = 0;
  std::string_view algorithm_name;
};

/// Folds `value` into a hash.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 23) ^ value) * 0x9e3779b97f4a7c15;
}

}  // namespace xorcube
