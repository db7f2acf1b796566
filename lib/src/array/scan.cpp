// Every rank but the last folds its block, and then all scan theirs from the total that precedes
// it. Scanning first and adding that total afterwards would write the block twice.
#include <xorcube/scan.hpp>

#include <cstring>

#include "array/block_scanner.hpp"
#include "array/small_buffer.hpp"
#include "array/sweep.hpp"
#include "kernels/rearrange.hpp"

namespace xorcube::array {
namespace {

/// Its summary is the scanner's for the last segment, then whether that segment starts within.
class ScanSweep final : public Sweep {
 public:
  ScanSweep(const detail::BlockLoops& loops, const BlockScanner::Run& run, Direction direction)
      : scanner_(loops, direction), run_(run), backward_(direction == Direction::backward) {}

  std::size_t summary_size() const override { return scanner_.summary_size() + 1; }

  bool summarise(void* summary) override {
    const std::size_t count = run_.in.count;
    if (count == 0) return false;
    const std::size_t head =
        run_.flags == nullptr ? count : kernels::find_flag({run_.flags, count}, !backward_);
    scanner_.summarise(head == count ? run_.in
                       : backward_   ? part(run_.in, 0, head + 1)
                                     : part(run_.in, head, count - head),
                       summary);
    detail::store_at(summary, scanner_.summary_size(), head != count);
    return true;
  }

  void append(void* left, const void* right) const override {
    if (detail::load_at<bool>(right, scanner_.summary_size())) {
      std::memcpy(left, right, summary_size());
    } else {
      scanner_.append(left, right);
    }
  }

  void apply(const void* before) override {
    const std::size_t count = run_.in.count;
    if (count == 0) return;
    const std::size_t size = scanner_.state_size();
    SmallBuffer<128> state{size};
    if (before != nullptr) {
      scanner_.resume(state.data(), run_.init, before);
    } else if (run_.init != nullptr) {
      std::memcpy(state.data(), run_.init, size);
    } else {
      // With no identity to start from, the first element met is its own result.
      auto* const out = static_cast<std::byte*>(run_.out);
      const std::size_t rest = backward_ ? 0 : 1;
      scanner_.start(run_.in, state.data());
      std::memcpy(out + (backward_ ? count - 1 : 0) * size, state.data(), size);
      return scanner_.scan(state.data(), part(run_, rest, count - 1, out + rest * size));
    }
    scanner_.scan(state.data(), run_);
  }

 private:
  BlockScanner scanner_;
  BlockScanner::Run run_;
  bool backward_;
};

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

void scan(Cube& cube, const BlockLoops& loops, InputBlock in, OutputBlock out, const void* init,
          const ScanOptions& options) {
  array::Fault fault = array::check_blocks(in, out);
  const std::uint8_t* flags = nullptr;
  if (options.segments) {
    flags = options.segments->data();
    if (!fault) fault = array::check_flags(*options.segments, in, out);
  }
  array::ScanSweep sweep{loops, {in, out.data, flags, init}, options.direction};
  array::run_sweep(cube, sweep, init != nullptr ? "exclusive_scan" : "inclusive_scan", fault,
                   options.direction);
}

}  // namespace xorcube::detail
