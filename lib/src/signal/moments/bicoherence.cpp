// Each rank adds up the triple products of its own segments' spectra. Swapping the two frequencies
// or negating both changes nothing, so only |k2| ≤ k1 ≤ n/2 is summed.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numbers>

#include <xorcube/bispectrum.hpp>
#include <xorcube/together.hpp>

#include "kernels/spectra.hpp"
#include "signal/local_fft.hpp"
#include "signal/moments/frequency_grid.hpp"
#include "signal/moments/record.hpp"
#include "signal/moments/room.hpp"

namespace xorcube::signal {
namespace higher_order {
namespace {

constexpr std::string_view call = "bicoherence";

/// The kernel takes whole multiples of this many sums.
constexpr std::size_t granule = 8;
/// The segments whose products are added in registers.
constexpr std::size_t batch_size = 32;

/// The spectra of a few segments, each from bin −n/2 to bin n.
class Spectra {
 public:
  /// The bicoherence does not depend on the scale, but its sixth powers could overflow.
  Spectra(std::size_t n, double largest_sample)
      : n_{n},
        stride_{n / 2 + n + 1 + granule},
        exponent_{largest_sample > 0 ? std::max(std::ilogb(largest_sample), -1000) : 0},
        taper_(n),
        samples_(n),
        line_(n),
        spectrum_(n),
        parts_(3 * batch_size * stride_),
        fft_{{Axis{n}},         {}, line_.data(), spectrum_.data(), Direction::forward,
             Planning::estimate} {
    for (std::size_t i = 0; i < n; ++i) {
      const double sine =
          std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(n));
      taper_[i] = std::ldexp(sine * sine, -exponent_);
    }
  }

  std::size_t place_of_zero() const { return n_ / 2; }

  kernels::SpectrumBatch transform(const Record& record, Interval segments) {
    double* const real = parts_.data();
    double* const imaginary = real + batch_size * stride_;
    double* const power = imaginary + batch_size * stride_;
    for (std::size_t s = 0; s < segments.size(); ++s) {
      record.copy(segments.begin + s, {0, n_}, samples_.data());
      std::ranges::transform(samples_, taper_, line_.begin(), std::multiplies{});
      fft_(line_.data(), spectrum_.data());
      std::size_t at = s * stride_;
      for (const std::span bins : {std::span{spectrum_}.last(n_ / 2), std::span{spectrum_},
                                   std::span{spectrum_}.first(1)}) {
        for (const std::complex<double> bin : bins) {
          real[at] = bin.real();
          imaginary[at] = bin.imag();
          power[at++] = bin.real() * bin.real() + bin.imag() * bin.imag();
        }
      }
    }
    return {real, imaginary, power, stride_, segments.size()};
  }

 private:
  std::size_t n_;
  std::size_t stride_;
  int exponent_;
  std::vector<double> taper_;
  std::vector<double> samples_;
  std::vector<std::complex<double>> line_;
  std::vector<std::complex<double>> spectrum_;
  std::vector<double> parts_;
  LocalFft<double> fft_;
};

/// Over segments: three sums for each pair of bins, and then the power in each bin.
class Sums {
 public:
  explicit Sums(std::size_t n) : n_{n} {
    for (std::size_t k1 = 0; k1 <= n / 2; ++k1) starts_.push_back(starts_.back() + width(k1));
    values_.resize(3 * pairs() + n + 1);
  }

  std::span<double> values() { return values_; }

  void add(const kernels::SpectrumBatch& batch, std::size_t zero) {
    for (std::size_t k1 = 0; k1 <= n_ / 2; ++k1) {
      double* const row = &values_[starts_[k1]];
      kernels::add_triple_products(batch, zero + k1, zero - k1, zero, width(k1),
                                   {row, row + pairs(), row + 2 * pairs()});
    }
    for (std::size_t s = 0; s < batch.count; ++s) {
      const double* const power = batch.power + s * batch.stride + zero;
      for (std::size_t k = 0; k <= n_; ++k) values_[3 * pairs() + k] += power[k];
    }
  }

  /// At a row and a column of the grid.
  double bicoherence(std::size_t row, std::size_t column) const {
    const auto signed_bin = [this](std::size_t k) {
      return static_cast<std::int64_t>(2 * k <= n_ ? k : k - n_);
    };
    std::int64_t k1 = signed_bin(row);
    std::int64_t k2 = signed_bin(column);
    if (std::abs(k2) > std::abs(k1)) std::swap(k1, k2);
    const auto sum_bin = static_cast<std::size_t>(std::abs(k1 + k2));
    const double* const sums = &values_[starts_[std::abs(k1)] + sum_bin];
    const double bound = sums[2 * pairs()] * values_[3 * pairs() + sum_bin];
    const double coherent = sums[0] * sums[0] + sums[pairs()] * sums[pairs()];
    return bound > 0 ? std::min(coherent / bound, 1.0) : 0;
  }

 private:
  static std::size_t width(std::size_t k1) { return (2 * k1 + granule) / granule * granule; }
  std::size_t pairs() const { return starts_.back(); }

  std::size_t n_;
  std::vector<std::size_t> starts_{0};
  std::vector<double> values_;
};

Footprint footprint(const Cube& cube, std::uint64_t segment) {
  const auto n = static_cast<double>(segment);
  const double sums = 3 * (n / 2 + granule) * (n / 2 + granule);
  const double peak =
      (cube.size() > 1 ? 2 : 1) * sums + n * (std::ceil(n / cube.size()) + 5 * batch_size);
  return {n * n * sizeof(double), peak * sizeof(double)};
}

MomentOptions segments_of(const BicoherenceOptions& options) {
  return {.order = 1,
          .statistic = Statistic::central_moments,
          .segments = {options.segment, options.overlap.value_or(options.segment / 2)},
          .memory_limit = options.memory_limit};
}

Blocks survey(Cube& cube, std::span<const double> own, const BicoherenceOptions& options,
              std::uint64_t unread) {
  return survey_blocks(cube, call, own, segments_of(options),
                       {std::bit_cast<std::uint64_t>(options.sample_rate), unread});
}

/// Throws unless the job can be done. Of the `samples`, `unread` are not yet in memory.
Problem admit(Cube& cube, std::uint64_t samples, const BicoherenceOptions& options,
              std::uint64_t unread) {
  require_fftw();
  const Problem problem{call, samples, segments_of(options)};
  require_sample_rate(call, options.sample_rate);
  if (problem.segments.count < 2) {
    throw Error{fmt::format("{}: it compares segments, but {} samples hold only one of {}", call,
                            samples, options.segment)};
  }
  require_room(cube, options.memory_limit,
               {call, "segment", "--segment", options.segment, [&](std::uint64_t segment) {
                  return footprint(cube, segment).with_samples(cube, unread);
                }});
  return problem;
}

}  // namespace
}  // namespace higher_order

void require_room(Cube& cube, std::uint64_t samples, const BicoherenceOptions& options) {
  higher_order::survey(cube, {}, options, samples);
  higher_order::admit(cube, samples, options, samples);
}

Bicoherence bicoherence(Cube& cube, const Samples& block, const BicoherenceOptions& options) {
  using namespace higher_order;
  const std::uint64_t n = options.segment;
  const Blocks blocks = survey(cube, block.values(), options, 0);
  const Problem problem = admit(cube, blocks.layout.total(), options, 0);
  const Record record{cube, blocks, problem, Record::Cut::between_segments};
  Bicoherence grid;
  std::optional<Sums> sums;
  fail_together(cube, [&] {
    grid = empty_grid<double>(cube, n, options.sample_rate);
    sums.emplace(n);
    Spectra spectra{n, record.largest()};
    const auto [begin, end] = problem.segments.touched_by(record.terms());
    for (std::uint64_t first = begin; first < end; first += batch_size) {
      sums->add(spectra.transform(record, {first, std::min(first + batch_size, end)}),
                spectra.place_of_zero());
    }
  });
  cube.allreduce(sums->values(), sums->values(), std::plus{});
  for (std::size_t row = 0; row < grid.values.size() / n; ++row) {
    for (std::size_t column = 0; column < n; ++column) {
      grid.values[row * n + column] = sums->bicoherence(grid.first_row + row, column);
    }
  }
  return grid;
}

}  // namespace xorcube::signal
