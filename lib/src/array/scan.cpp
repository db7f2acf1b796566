// Every rank but the last folds its block, and then all scan theirs from the total that precedes
// it. Scanning first and adding that total afterwards would write the block twice.
#include <xorcube/scan.hpp>

#include <cstring>

#include "array/block_scanner.hpp"
#include "array/small_buffer.hpp"
#include "array/sweep.hpp"

namespace xorcube::array {
namespace {

using kernels::Gain;

struct ScanJob {
  BlockScanner scanner;
  InputBlock in;
  OutputBlock out;
  const void* init;  // null for an inclusive scan
};

class ScanSweep final : public Sweep, ScanJob {
 public:
  explicit ScanSweep(const ScanJob& job) : ScanJob(job) {}

  std::size_t summary_size() const override { return scanner.state_size(); }

  bool summarise(void* summary) override {
    if (in.count > 0) scanner.fold(in, summary);
    return in.count > 0;
  }

  void append(void* left, const void* right) const override { scanner.append(left, right); }

  void apply(const void* before) override {
    if (in.count == 0) return;
    const std::size_t size = scanner.state_size();
    SmallBuffer<128> state{size};
    if (init == nullptr && before == nullptr) {
      // With no identity to start from, the array's first element is its own result.
      scanner.start(in, state.data());
      std::memcpy(out.data, state.data(), size);
      return scanner.scan(state.data(), part(in, 1, in.count - 1),
                          static_cast<std::byte*>(out.data) + size, false);
    }
    std::memcpy(state.data(), init != nullptr ? init : before, size);
    if (init != nullptr && before != nullptr) scanner.append(state.data(), before);
    scanner.scan(state.data(), in, out.data, init != nullptr);
  }
};

/// See BlockScanner::needs_gain.
class FloatingProductSweep final : public Sweep, ScanJob {
 public:
  explicit FloatingProductSweep(const ScanJob& job) : ScanJob(job) {}

  std::size_t summary_size() const override { return sizeof(Gain); }

  bool summarise(void* summary) override {
    detail::store_at(summary, 0, scanner.product(in));
    return true;
  }

  void append(void* left, const void* right) const override {
    detail::store_at(left, 0, detail::load<Gain>(left) * detail::load<Gain>(right));
  }

  void apply(const void* before) override {
    SmallBuffer<sizeof(double)> state{scanner.state_size()};
    scanner.start_product(state.data());
    if (init != nullptr) scanner.append(state.data(), init);
    if (before != nullptr) scanner.scale(state.data(), detail::load<Gain>(before));
    scanner.scan(state.data(), in, out.data, init != nullptr);
  }
};

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

void scan(Cube& cube, const BlockLoops& loops, InputBlock in, OutputBlock out, const void* init) {
  const array::ScanJob job{array::BlockScanner{loops}, in, out, init};
  const auto run = [&](auto sweep) {
    array::run_sweep(cube, sweep, init != nullptr ? "exclusive_scan" : "inclusive_scan",
                     array::check_blocks(in, out));
  };
  if (job.scanner.needs_gain()) return run(array::FloatingProductSweep{job});
  run(array::ScanSweep{job});
}

}  // namespace xorcube::detail
