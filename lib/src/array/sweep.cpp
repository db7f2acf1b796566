// In round j, each rank passes the summary of the 2^j blocks that end with its own to the rank 2^j
// above. Cube::exscan would tell rank 0 nothing; here the messages wrap around the end, where only
// their fault flags count, so every rank hears of every fault in the same rounds.
#include "array/sweep.hpp"

#include <cstdint>
#include <cstring>
#include <span>

#include "array/small_buffer.hpp"

namespace xorcube::array {
namespace {

/// A summary that may be missing, and the fault flag, as they travel.
class Packet {
 public:
  explicit Packet(std::size_t summary_size) : size_(summary_size), storage_(size_ + flag_count) {
    std::memset(storage_.data(), 0, size_ + flag_count);
  }

  std::span<std::byte> bytes() { return {storage_.data(), size_ + flag_count}; }
  std::byte* summary() { return storage_.data(); }

  bool present() { return flag(present_flag) != std::byte{0}; }
  bool faulty() { return flag(fault_flag) != std::byte{0}; }
  void mark_present() { flag(present_flag) = std::byte{1}; }
  void mark_faulty() { flag(fault_flag) = std::byte{1}; }

  /// Puts the blocks of `earlier` in front. `work` has room for a summary.
  void prepend(Packet& earlier, const Sweep& sweep, std::byte* work) {
    std::memcpy(work, earlier.summary(), size_);
    if (present()) sweep.append(work, summary());
    std::memcpy(summary(), work, size_);
    mark_present();
  }

 private:
  enum Flag : std::size_t { present_flag, fault_flag, flag_count };

  std::byte& flag(Flag which) { return storage_.data()[size_ + which]; }

  std::size_t size_;
  SmallBuffer<128> storage_;
};

}  // namespace

void run_sweep(Cube& cube, Sweep& sweep, std::string_view call, const Fault& fault,
               Direction direction) {
  const bool forward = direction == Direction::forward;
  const int position = forward ? cube.rank() : cube.size() - 1 - cube.rank();
  const std::size_t size = sweep.summary_size();
  Packet through_own{size};
  Packet before_own{size};
  Packet received{size};
  SmallBuffer<128> work{size};

  if (fault) {
    through_own.mark_faulty();
  } else if (position + 1 < cube.size() && sweep.summarise(through_own.summary())) {
    through_own.mark_present();
  }

  for (std::int64_t distance = 1; distance < cube.size(); distance *= 2) {
    cube.shift(through_own.bytes(), received.bytes(), forward ? distance : -distance);
    if (received.faulty()) through_own.mark_faulty();
    if (position < distance || !received.present() || through_own.faulty()) continue;
    before_own.prepend(received, sweep, work.data());
    if (position + 2 * distance < cube.size()) through_own.prepend(received, sweep, work.data());
  }

  if (through_own.faulty()) throw_fault(cube, call, fault);
  sweep.apply(before_own.present() ? before_own.summary() : nullptr);
}

}  // namespace xorcube::array
