// What lies in a node's shared segment. Zeroed memory is the starting state.
//
// Each rank owns one region: a notice board, a mailbox for each other rank to write to, a pool
// for the chunks that it sends, and the shuttles that it starts with. Only acquire and release
// ordering is relied on.
//
// A shuttle is room for one chunk that belongs to whoever last received it. In an exchange each
// rank thus writes the cache lines that it has just read, and a line carries data both times it
// crosses.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "transport/mismatch.hpp"

namespace xorcube::shm {

inline constexpr std::size_t line = 64;
/// Prefetchers fetch cache lines in pairs, so words with different writers stay this far apart.
inline constexpr std::size_t line_pair = 2 * line;

/// Where a piece of a long message lies in the segment.
struct Chunk {
  std::uint64_t offset;
  std::uint32_t bytes;
  bool in_shuttle;  ///< and not in its sender's pool
};

/// A short message, or a chunk of a long one.
struct alignas(line_pair) Slot {
  static constexpr std::size_t capacity = 240;

  std::atomic<std::uint32_t> sequence;  ///< written last; the first slot ever sent has 1
  Stamp stamp;
  std::uint64_t length;  ///< of the whole message
  union {
    std::array<std::byte, capacity> payload;
    Chunk chunk;
  };
};

/// How many slots of a mailbox its owner is done with. The sender reads it only when short of room.
struct alignas(line_pair) Credit {
  std::atomic<std::uint32_t> consumed;
};

/// Tells waiting peers that this rank will not make calls `first` to `last`, and why.
struct alignas(line_pair) Notice {
  std::atomic<std::uint64_t> first;
  std::atomic<std::uint64_t> last;
  std::array<std::atomic<char>, 368> reason;
};

struct Layout {
  static constexpr std::size_t page = 4096;
  /// For each rank: one to work on while the other travels.
  static constexpr int shuttles = 2;

  int ranks = 1;
  std::size_t chunk_bytes = std::size_t{32} << 10;
  std::size_t pool_bytes = std::size_t{256} << 10;

  /// Per mailbox: deep where there are few, and within 512 KiB in all up to 256 ranks.
  std::uint32_t slots() const {
    return std::clamp(std::bit_floor(512U / static_cast<unsigned>(ranks)), 8U, 64U);
  }

  std::size_t mailbox_offset(int sender) const {
    return sizeof(Notice) + sender * (sizeof(Credit) + slots() * sizeof(Slot));
  }
  std::size_t pool_offset() const { return (mailbox_offset(ranks) + page - 1) / page * page; }
  /// With room to spare, so that messages just over a power of two need no more trips.
  std::size_t shuttle_bytes() const { return chunk_bytes + chunk_bytes / 8; }
  std::size_t shuttle_offset(int index) const {
    return pool_offset() + pool_bytes + index * shuttle_bytes();
  }
  std::size_t region_bytes() const { return shuttle_offset(shuttles); }
  std::size_t segment_bytes() const { return ranks * region_bytes(); }
};

}  // namespace xorcube::shm
