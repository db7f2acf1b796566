// Random samples of keys that are spread over the ranks.
#pragma once

#include <cstddef>
#include <cstdint>

namespace xorcube::sorting {

/// `count` of the positions 0…total−1, one from each of as many equal strata. Any rank can compute
/// any of them, so all know whose keys were drawn without being told.
class Draw {
 public:
  /// `count` is at most `total`.
  Draw(std::size_t total, std::size_t count, std::uint64_t seed)
      : stride_{count == 0 ? 0 : total / count},
        longer_{count == 0 ? 0 : total % count},
        count_{count},
        seed_{seed << 32} {}

  std::size_t count() const { return count_; }

  /// Ascending in `sample`.
  std::size_t position(std::size_t sample) const {
    const std::size_t start = sample * stride_ + (sample < longer_ ? sample : longer_);
    const __uint128_t length = stride_ + (sample < longer_ ? 1 : 0);
    return start + static_cast<std::size_t>((length * scramble(seed_ + sample)) >> 64);
  }

 private:
  /// The generator SplitMix64, at a given step.
  static std::uint64_t scramble(std::uint64_t step) {
    std::uint64_t bits = (step + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::size_t stride_;
  std::size_t longer_;
  std::size_t count_;
  std::uint64_t seed_;
};

}  // namespace xorcube::sorting
