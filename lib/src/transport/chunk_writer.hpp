#pragma once

#include <cstddef>
#include <cstdint>

namespace xorcube::shm {

/// Copies chunks into the pool for one peer, through the caches or past them.
///
/// Between processors that share a cache, the first way is about twice as fast; between others, the
/// second is. A virtual machine hides which is the case and changes it without notice, so the
/// writer times both now and then. The choice is its own: the peer reads the same bytes either way.
class ChunkWriter {
 public:
  void write(std::byte* to, const std::byte* from, std::size_t bytes);

 private:
  void judge(double rival_seconds);

  static constexpr std::uint32_t shortest_interval = 4;
  static constexpr std::uint32_t longest_interval = 256;

  bool past_cache_ = false;
  bool lost_last_trial_ = false;
  std::uint32_t interval_ = shortest_interval;
  std::uint32_t until_trial_ = shortest_interval;
  double seconds_per_byte_ = 0;
};

}  // namespace xorcube::shm
