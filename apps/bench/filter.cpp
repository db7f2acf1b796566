// SciPy filters the whole signal on one core, in a Python process of its own. So unlike other peers
// it runs after xorcube and not in alternation with it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <optional>

#include <xorcube/filter.hpp>

#include "array_work.hpp"
#include "benchmark.hpp"

namespace xorcube::bench {
namespace {

/// A Butterworth low-pass of order 8, with its cut-off at a tenth of the Nyquist frequency.
std::vector<Section> low_pass() {
  const double k = std::tan(std::numbers::pi / 20);
  std::vector<Section> sections;
  for (const int odd : {7, 5, 3, 1}) {
    const double damping = 2 * std::sin(odd * std::numbers::pi / 16) * k;
    const double a0 = 1 + damping + k * k;
    const double b0 = k * k / a0;
    sections.push_back({b0, 2 * b0, b0, 1, 2 * (k * k - 1) / a0, (1 - damping + k * k) / a0});
  }
  return sections;
}

/// The same in C++ and in NumPy.
double sample(std::size_t i) { return static_cast<double>(i * 2654435761 % 1009) - 504; }

struct PeerRun {
  double seconds = 0;
  double last_output = 0;
};

std::optional<PeerRun> run_scipy(const std::vector<Section>& sections, std::size_t length) {
  const std::string program = fmt::format(
      "import timeit, numpy, scipy.signal\n"
      "x = numpy.arange({}) * 2654435761 % 1009 - 504.0\n"
      "run = lambda: scipy.signal.sosfilt({}, x)\n"
      "last = run()[-1]\n"
      "print(numpy.median(timeit.repeat(run, number=1, repeat=5)), last)",
      length, sections);
  // The first python3 on the path is often not the one that the system's packages are for.
  for (const char* python : {"python3", "/usr/bin/python3"}) {
    // NOLINTNEXTLINE(bugprone-command-processor): the command holds only our own numbers
    std::FILE* pipe = popen(fmt::format("{} -c '{}' 2>/dev/null", python, program).c_str(), "r");
    if (pipe == nullptr) continue;
    PeerRun result;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the result is checked later
    const bool answered = std::fscanf(pipe, "%lf %lf", &result.seconds, &result.last_output) == 2;
    if (pclose(pipe) == 0 && answered) return result;
  }
  return std::nullopt;
}

std::optional<Cell> measure(Cube& cube, std::size_t length) {
  const std::vector<Section> sections = low_pass();
  const std::size_t first = length * cube.rank() / cube.size();
  std::vector<double> in(length * (cube.rank() + 1) / cube.size() - first);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = sample(first + i);
  std::vector<double> out(in.size());
  const double seconds = race({contender([&](int) { filter(cube, sections, in, out); })}, {})[0];

  const Root last{cube.size() - 1};
  std::array<std::optional<PeerRun>, 1> peer;
  if (cube.rank() == last.rank) peer[0] = run_scipy(sections, length);
  cube.broadcast(peer, last);
  if (!peer[0]) return std::nullopt;
  require_correct(cube,
                  cube.rank() != last.rank || std::abs(out.back() - peer[0]->last_output) < 1e-9,
                  "filter");
  return Cell{fmt::format("order 8, {} doubles", length), in.size() * sizeof(double),
              "scipy.signal.sosfilt", seconds, peer[0]->seconds};
}

Results run(Cube& cube) {
  Results results;
  for (const std::size_t length : {1 << 24, 12'345'701}) {
    const std::optional<Cell> cell = measure(cube, length);
    if (!cell) return {.skipped = {"scipy.signal.sosfilt: no python3 with SciPy was found"}};
    results.cells.push_back(*cell);
  }
  results.targets.push_back(
      {"lowest speed-up", worst_speedup(results.cells), Target::Bound::at_least, 10});
  return results;
}

const Registration registration{{"filter", "an IIR filter along one signal", run}};

}  // namespace
}  // namespace xorcube::bench
