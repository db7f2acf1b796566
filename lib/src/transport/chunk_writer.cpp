#include "transport/chunk_writer.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>

#include "kernels/copy.hpp"

namespace xorcube::shm {
namespace {

/// Below this, the fence after writing past the caches costs more than that can save.
constexpr std::size_t shortest_past_cache = 2048;

void copy(bool past_cache, std::byte* to, const std::byte* from, std::size_t bytes) {
  past_cache ? kernels::copy_past_cache(to, from, bytes) : kernels::copy(to, from, bytes);
}

double time_per_byte(bool past_cache, std::byte* to, const std::byte* from, std::size_t bytes) {
  const auto start = std::chrono::steady_clock::now();
  copy(past_cache, to, from, bytes);
  std::atomic_thread_fence(std::memory_order_seq_cst);  // or the last stores would go untimed
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(bytes);
}

}  // namespace

void ChunkWriter::write(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes < shortest_past_cache) return kernels::copy(to, from, bytes);
  // A trial is two chunks in a row, so that both ways meet the same conditions.
  switch (--until_trial_) {
    case 1: seconds_per_byte_ = time_per_byte(past_cache_, to, from, bytes); break;
    case 0: judge(time_per_byte(!past_cache_, to, from, bytes)); break;
    default: copy(past_cache_, to, from, bytes);
  }
}

/// One loss may be noise, so it takes two in a row to switch. Wins make trials rarer.
void ChunkWriter::judge(double rival_seconds) {
  const bool lost = rival_seconds < seconds_per_byte_;
  if (lost && lost_last_trial_) past_cache_ = !past_cache_;
  lost_last_trial_ = lost && !lost_last_trial_;
  interval_ = lost ? shortest_interval : std::min(2 * interval_, longest_interval);
  // An odd interval, so that trials do not keep falling on the same chunks of a message.
  until_trial_ = interval_ + 1;
}

}  // namespace xorcube::shm
