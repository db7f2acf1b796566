// Each rank transforms some rows of the windowed cumulants, the ranks transpose them, and each
// transforms along the other lag. The result is symmetric, so it needs no transposing back.
#include <xorcube/bispectrum.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include <xorcube/together.hpp>

#include "signal/local_fft.hpp"
#include "signal/moments/domain.hpp"
#include "signal/moments/frequency_grid.hpp"
#include "signal/moments/room.hpp"
#include "signal/moments/state.hpp"

namespace xorcube::signal {
namespace higher_order {
namespace {

using Complex = std::complex<double>;

constexpr std::string_view call = "bispectrum";

/// At the fraction `u` of the largest lag.
double window_at(LagWindow window, double u) {
  using std::numbers::pi;
  switch (window) {
    case LagWindow::parzen: return u <= 0.5 ? 1 - 6 * u * u * (1 - u) : 2 * std::pow(1 - u, 3);
    case LagWindow::sasaki: return std::sin(pi * u) / pi + (1 - u) * std::cos(pi * u);
    case LagWindow::rectangular: break;
  }
  return 1;
}

/// Weights the packed cumulants. The window has their symmetries.
void apply_window(LagWindow window, std::size_t max_lag, std::span<double> cumulants) {
  std::vector<double> d(max_lag + 1, 1.0);
  for (std::size_t i = 1; i <= max_lag; ++i) {
    d[i] = window_at(window, static_cast<double>(i) / static_cast<double>(max_lag));
  }
  auto cumulant = cumulants.begin();
  for (std::size_t i = 0; i <= max_lag; ++i) {
    for (std::size_t j = 0; j <= i; ++j) *cumulant++ *= d[i] * d[j] * d[i - j];
  }
}

/// Lag j goes to place j mod n, where the rest are 0.
void fill_row(std::span<const double> packed, std::int64_t max_lag, std::int64_t i,
              std::span<Complex> row) {
  std::ranges::fill(row, Complex{});
  for (auto j = std::max<std::int64_t>(i, 0) - max_lag; j <= std::min<std::int64_t>(i, 0) + max_lag;
       ++j) {
    const std::int64_t earliest = std::min({i, j, std::int64_t{0}});
    const std::int64_t latest = std::max({i, j, std::int64_t{0}});
    const std::array lags{static_cast<std::uint64_t>(latest - earliest),
                          static_cast<std::uint64_t>(i + j - latest - 2 * earliest)};
    row[j < 0 ? j + std::ssize(row) : j] = packed[index_of(lags)];
  }
}

Bispectrum transform(Cube& cube, std::span<const double> packed, const BispectrumOptions& options) {
  const std::size_t n = frequency_count(options);
  const auto max_lag = static_cast<std::int64_t>(options.max_lag);
  const Layout lags = Layout::even(2 * options.max_lag + 1, cube.size());
  const Layout rows = Layout::even(n, cube.size());
  const std::size_t own_lags = lags.count(cube.rank());
  const std::size_t own_rows = rows.count(cube.rank());
  const auto lag_at = [&](std::size_t place) { return static_cast<std::int64_t>(place) - max_lag; };

  Bispectrum grid;
  LocalFft<double> fft;
  std::vector<Complex> line;
  std::vector<Complex> outgoing;  // frequency by frequency
  std::vector<Complex> incoming;
  fail_together(cube, [&] {
    grid = empty_grid<Complex>(cube, n, options.sample_rate);
    line.resize(n);
    outgoing.resize(n * own_lags);
    incoming.resize(own_rows * lags.total());
    fft = LocalFft<double>({Axis{n}}, {}, line.data(), line.data(), Direction::forward,
                           Planning::estimate);
  });
  for (std::size_t i = 0; i < own_lags; ++i) {
    fill_row(packed, max_lag, lag_at(lags.begin(cube.rank()) + i), line);
    fft(line.data(), line.data());
    for (std::size_t k = 0; k < n; ++k) outgoing[k * own_lags + i] = line[k];
  }

  std::vector<std::size_t> sent(cube.size());
  std::vector<std::size_t> received(cube.size());
  for (int rank = 0; rank < cube.size(); ++rank) {
    sent[rank] = rows.count(rank) * own_lags;
    received[rank] = own_rows * lags.count(rank);
  }
  cube.alltoallv(outgoing, sent, incoming, received);

  for (std::size_t k = 0; k < own_rows; ++k) {
    Complex* const row = &grid.values[k * n];
    for (int rank = 0; rank < cube.size(); ++rank) {
      const Complex* part = incoming.data() + lags.begin(rank) * own_rows + k * lags.count(rank);
      for (std::size_t place = lags.begin(rank); place < lags.end(rank); ++place) {
        row[lag_at(place) + (lag_at(place) < 0 ? n : 0)] = *part++;
      }
    }
    fft(row, row);
  }
  return grid;
}

/// Of the estimates, or else of the cumulants on every rank, the transposition and the result.
Footprint footprint(const Cube& cube, Problem problem, BispectrumOptions options,
                    std::uint64_t max_lag) {
  problem.max_lag = options.max_lag = max_lag;
  const auto n = static_cast<double>(frequency_count(options));
  const double planes = static_cast<double>(max_lag) + 1;
  const double rows = std::ceil(n / cube.size()) + 3 * std::ceil(2 * planes / cube.size());
  const double cumulants = entries_before(3, planes) * sizeof(double);
  const double estimating = footprint_of(cube, problem, options.partition, Form::packed).peak;
  return {n * n * sizeof(Complex),
          cumulants + std::max(estimating + cumulants, rows * n * sizeof(Complex))};
}

MomentOptions estimator_of(const BispectrumOptions& options) {
  return {.max_lag = options.max_lag,
          .statistic = Statistic::cumulants,
          .unbiased = options.unbiased,
          .segments = options.segments,
          .partition = options.partition,
          .summation = options.summation,
          .memory_limit = options.memory_limit};
}

Blocks survey(Cube& cube, std::span<const double> own, const BispectrumOptions& options,
              std::uint64_t unread) {
  return survey_blocks(
      cube, call, own, estimator_of(options),
      {static_cast<std::uint64_t>(options.window), options.frequencies.value_or(~std::uint64_t{0}),
       std::bit_cast<std::uint64_t>(options.sample_rate), unread});
}

/// Throws unless the job can be done. Of the `samples`, `unread` are not yet in memory.
Problem admit(Cube& cube, std::uint64_t samples, const BispectrumOptions& options,
              std::uint64_t unread) {
  require_fftw();
  const Problem problem{call, samples, estimator_of(options)};
  require_sample_rate(call, options.sample_rate);
  require_room(cube, options.memory_limit,
               {call, "lag", "--max-lag", options.max_lag,
                [&](std::uint64_t max_lag) {
                  return footprint(cube, problem, options, max_lag).with_samples(cube, unread);
                },
                [&](double) { return options.frequencies ? ", or fewer frequencies" : ""; }});
  return problem;
}

}  // namespace
}  // namespace higher_order

std::uint64_t frequency_count(const BispectrumOptions& options) {
  if (options.max_lag >= std::uint64_t{1} << 62) {
    throw Error{fmt::format("bispectrum: no signal has a lag of {}", options.max_lag)};
  }
  const std::uint64_t lags = 2 * options.max_lag + 1;
  if (options.frequencies.value_or(lags) < lags) {
    throw Error{fmt::format("bispectrum: lags up to {} need at least {} frequencies, not {}",
                            options.max_lag, lags, *options.frequencies)};
  }
  return options.frequencies.value_or(std::bit_ceil(lags));
}

void require_room(Cube& cube, std::uint64_t samples, const BispectrumOptions& options) {
  higher_order::survey(cube, {}, options, samples);
  higher_order::admit(cube, samples, options, samples);
}

Bispectrum bispectrum(Cube& cube, const Samples& block, const BispectrumOptions& options) {
  using namespace higher_order;
  const Blocks blocks = survey(cube, block.values(), options, 0);
  const Problem problem = admit(cube, blocks.layout.total(), options, 0);
  std::vector<double> packed = estimate(cube, blocks, problem, options.partition).gather(cube, 3);
  apply_window(options.window, options.max_lag, packed);
  return transform(cube, packed, options);
}

}  // namespace xorcube::signal
