#include "calibration/local_rates.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <random>

#include <xorcube/filter.hpp>
#include <xorcube/partition.hpp>
#include <xorcube/recurrence.hpp>
#include <xorcube/reduce.hpp>
#include <xorcube/scan.hpp>
#include <xorcube/sort.hpp>

#include "calibration/pair_probe.hpp"
#include "kernels/combine.hpp"
#include "model/fit.hpp"

namespace xorcube::calibration {
namespace {

constexpr std::size_t smallest_bytes = 1024;
/// Collectives combine data that has just arrived, and so is in a cache.
constexpr std::size_t gamma_bytes = std::size_t{128} << 10;

using In = std::span<const double>;
using Out = std::span<double>;

struct Work {
  const char* name;
  /// `out` starts as a copy of `in`.
  void (*run)(Cube& alone, In in, Out out);
};

void combine(Cube& /*alone*/, In in, Out out) {
  const detail::Combiner sum = detail::combiner_for<double>(std::plus{});
  kernels::combine_table()[static_cast<int>(sum.builtin)][static_cast<int>(sum.number)](
      nullptr, out.data(), out.data(), in.data(), in.size());
}

/// The flags are the input's own bytes. Nearly all are set, which is the slowest case.
void compact_any(Cube& alone, In in, Out out) {
  compact(alone, in, std::span{reinterpret_cast<const std::uint8_t*>(in.data()), in.size()}, out);
}

void filter_of_order_8(Cube& alone, In in, Out out) {
  constexpr Section section{0.02, 0.04, 0.02, 1, -1.7, 0.78};
  filter(alone, std::array{section, section, section, section}, in, out);
}

// The array algorithms run as users call them, on a cube of one rank.
constexpr std::array works{
    Work{"copy", [](Cube&, In in, Out out) { std::ranges::copy(in, out.begin()); }},
    Work{"combine", combine},
    Work{"reduce", [](Cube& alone, In in,
                      Out out) { out[0] = xorcube::reduce(alone, in, 0.0, std::plus{}); }},
    Work{"exact_sum", [](Cube& alone, In in, Out out) { out[0] = exact_sum(alone, in); }},
    Work{"scan",
         [](Cube& alone, In in, Out out) { xorcube::inclusive_scan(alone, in, out, std::plus{}); }},
    Work{"compact", compact_any},
    Work{"recurrence",
         [](Cube& alone, In in, Out out) { solve_recurrence(alone, 0.5, in, 0.0, out); }},
    Work{"filter", filter_of_order_8},
    Work{"sort", [](Cube& alone, In, Out out) { xorcube::sort(alone, out); }},
};

double time_work(Cube& alone, const Work& work, In in, Out out) {
  std::vector<double> times(std::clamp<std::size_t>((1 << 20) / in.size_bytes(), 3, 15));
  for (double& seconds : times) {
    std::ranges::copy(in, out.begin());
    const double start = MPI_Wtime();
    work.run(alone, in, out);
    seconds = seconds_since(start);
  }
  return model::median(times);
}

}  // namespace

void measure_local_rates(Profile& profile, std::size_t largest_bytes) {
  Cube alone{MPI_COMM_SELF, Settings{.transport = Transport::mpi}};
  std::vector<double> in(largest_bytes / sizeof(double));
  std::vector<double> out(in.size());
  std::ranges::generate(in, [random = std::mt19937_64{}]() mutable {
    return std::generate_canonical<double, 53>(random);
  });

  for (const Work& work : works) {
    std::vector<Sample> samples;
    for (std::size_t bytes = smallest_bytes; bytes <= largest_bytes; bytes *= 2) {
      const std::size_t count = bytes / sizeof(double);
      samples.push_back({bytes, time_work(alone, work, {in.data(), count}, {out.data(), count})});
    }
    profile.local[work.name] = model::fit_segments(samples);
  }
  const auto bytes = static_cast<double>(std::min(gamma_bytes, largest_bytes));
  profile.gamma = seconds_for(profile.local["combine"], bytes) / bytes;
}

}  // namespace xorcube::calibration
