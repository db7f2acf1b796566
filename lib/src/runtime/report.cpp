#include "runtime/report.hpp"

#include <cstdio>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

namespace xorcube {
namespace {

class Report {
 public:
  void add(std::string_view call, std::string_view algorithm, std::size_t bytes, double seconds) {
    const std::scoped_lock lock{mutex_};
    Tally& tally = tallies_[{call, algorithm}];
    ++tally.calls;
    tally.bytes += bytes;
    tally.seconds += seconds;
  }

  ~Report() {
    std::fprintf(stderr, "xorcube report (rank 0)\n  %-16s%-24s%12s%16s%12s\n", "call", "algorithm",
                 "calls", "bytes", "seconds");
    for (const auto& [names, tally] : tallies_) {
      const auto [call, algorithm] = names;
      std::fprintf(stderr, "  %-16.*s%-24.*s%12zu%16zu%12.6f\n", static_cast<int>(call.size()),
                   call.data(), static_cast<int>(algorithm.size()), algorithm.data(), tally.calls,
                   tally.bytes, tally.seconds);
    }
  }

 private:
  struct Tally {
    std::size_t calls = 0;
    std::size_t bytes = 0;
    double seconds = 0;
  };

  std::mutex mutex_;
  std::map<std::pair<std::string_view, std::string_view>, Tally> tallies_;
};

}  // namespace

void add_to_report(std::string_view call, std::string_view algorithm, std::size_t bytes,
                   double seconds) {
  static Report report;
  report.add(call, algorithm, bytes, seconds);
}

}  // namespace xorcube
