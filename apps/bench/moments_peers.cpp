#include "moments_peers.hpp"

#include <sys/resource.h>

#include <fstream>
#include <numeric>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace xorcube::bench {

void OrderRecursiveLoop::run() {
  const std::size_t count = x_.size();
  const double* const x = x_.data();
  const auto divisor = static_cast<double>(count);
  const auto mean_of = [divisor](const double* products, const double* factors, std::size_t terms) {
    return std::inner_product(products, products + terms, factors, 0.0) / divisor;
  };
  // After the first run these have their room.
  for (std::vector<double>& packed : moments_) packed.clear();
  std::vector<double> second(count);
  std::vector<double> third(count);

  moments_[0].push_back(std::accumulate(x, x + count, 0.0) / divisor);
  for (std::size_t i1 = 0; i1 < count; ++i1) {
    const std::size_t terms = count - i1;
    moments_[1].push_back(mean_of(x, x + i1, terms));
    for (std::size_t n = 0; n < terms; ++n) second[n] = x[n] * x[n + i1];
    for (std::size_t i2 = 0; i2 <= i1; ++i2) {
      moments_[2].push_back(mean_of(second.data(), x + i2, terms));
      if (order_ == 3) continue;
      for (std::size_t n = 0; n < terms; ++n) third[n] = second[n] * x[n + i2];
      for (std::size_t i3 = 0; i3 <= i2; ++i3) {
        moments_[3].push_back(mean_of(third.data(), x + i3, terms));
      }
    }
  }
}

double peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

bool reset_peak_memory() {
#ifdef __GLIBC__
  malloc_trim(0);  // what earlier benchmarks freed
#endif
  return static_cast<bool>(std::ofstream{"/proc/self/clear_refs"} << "5" << std::flush);
}

}  // namespace xorcube::bench
