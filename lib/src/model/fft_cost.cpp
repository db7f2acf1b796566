#include "model/fft_cost.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include <xorcube/error.hpp>

#include "model/paper_cube.hpp"
#include "topology/bits.hpp"

namespace xorcube {
namespace {

constexpr std::array<std::string_view, 3> method_names{"gather", "butterflies", "transpose"};

constexpr double never = std::numeric_limits<double>::infinity();
constexpr std::uint64_t longest_gathered = 1 << 13;
/// FFTW has straight-line code for the primes up to this one.
constexpr std::uint64_t largest_small_prime = 13;

double real(std::uint64_t count) { return static_cast<double>(count); }

/// A length with its prime factors, in ascending order.
struct Length {
  explicit Length(std::uint64_t length) : value{length} {
    for (std::uint64_t divisor = 2; divisor * divisor <= length; divisor += 1 + divisor % 2) {
      for (; length % divisor == 0; length /= divisor) primes.push_back(divisor);
    }
    if (length > 1) primes.push_back(length);
  }

  std::vector<std::uint64_t> divisors() const {
    std::vector<std::uint64_t> all{1};
    std::size_t latest = 0;  // where those with the latest factor start
    for (std::size_t i = 0; i < primes.size(); ++i) {
      const std::size_t from = i > 0 && primes[i] == primes[i - 1] ? latest : 0;
      latest = all.size();
      for (std::size_t j = from; j < latest; ++j) all.push_back(all[j] * primes[i]);
    }
    return all;
  }

  std::uint64_t value;
  std::vector<std::uint64_t> primes;
};

// Local work counts in passes over the numbers, each at the model's γ.

/// What FFTW loses on a transform that does not fit in the cache.
double fftw_spill(std::uint64_t length) {
  constexpr double cached_bits = 11;
  return 2.5 * std::max(0.0, std::log2(real(length)) - cached_bits);
}

/// FFTW's step for one factor. Beyond the small ones it takes plain sums, or a convolution.
double prime_passes(std::uint64_t prime) {
  const double bits = std::log2(real(prime));
  if (prime <= largest_small_prime) return (prime == 2 ? 0.3 : 0.39) * bits;
  return std::min(0.5 * real(prime), 3.6 * bits + 2 * fftw_spill(prime));
}

/// FFTW's transform of `part`, which divides `whole`.
double fftw_passes(const Length& whole, std::uint64_t part) {
  double passes = 0.5 + fftw_spill(part);
  for (const std::uint64_t prime : whole.primes) {
    if (part % prime != 0) continue;
    part /= prime;
    passes += prime_passes(prime);
  }
  return passes;
}

/// What a pass costs beyond that if it runs over so many bytes.
double spill(double bytes) {
  constexpr double private_cache = 128 << 10;
  constexpr double shared_cache = 4 << 20;
  return bytes <= private_cache ? 0 : bytes <= shared_cache ? 1 : 3;
}

class Pricing {
 public:
  /// With one rank, these are the prices of a transform within a rank of the cube.
  Pricing(const PaperCube& cube, int ranks, std::size_t width, bool scrambled)
      : cube_{cube},
        ranks_{static_cast<std::uint64_t>(ranks)},
        width_{real(width)},
        scrambled_{scrambled},
        pass_{cube.seconds(Cost{.combined = width_})} {}

  /// Its time is infinite if the method does not suit the length.
  FftChoice best(FftMethod method, const Length& length) const {
    if (method == FftMethod::gather) return gather(length);
    return method == FftMethod::transpose ? transpose(length) : butterflies(length);
  }

  FftChoice as_convolution(FftMethod method, std::uint64_t length) const;

 private:
  struct Pass {
    std::size_t tile;
    double seconds;
  };

  FftChoice gather(const Length& length) const;
  FftChoice butterflies(const Length& length) const;
  FftChoice transpose(const Length& length) const;
  Pass tiled_pass(std::uint64_t length, std::uint64_t count, int exchanges) const;

  double share(std::uint64_t count) const { return real(ceil_div(count, ranks_)); }
  double collective(Operation operation, double count) const {
    return ranks_ == 1 ? 0 : cube_.collective(operation, count * width_);
  }

  const PaperCube& cube_;
  std::uint64_t ranks_;
  double width_;
  bool scrambled_;
  double pass_;  ///< seconds for one number
};

FftChoice Pricing::gather(const Length& length) const {
  const std::uint64_t n = length.value;
  const double moves = collective(Operation::gather, share(n)) +
                       (scrambled_ ? 0 : collective(Operation::scatter, share(n)));
  return {FftMethod::gather, n, {1, n}, moves + real(n) * fftw_passes(length, n) * pass_};
}

FftChoice Pricing::butterflies(const Length& length) const {
  if (!std::has_single_bit(ranks_) || length.value % ranks_ != 0) return {.seconds = never};
  const Length row{length.value / ranks_};
  const Pricing within{cube_, 1, static_cast<std::size_t>(width_), false};
  FftChoice choice = std::min({within.gather(row), within.transpose(row)},
                              [](auto& a, auto& b) { return a.seconds < b.seconds; });
  if (ranks_ == 1) return choice;

  const double bytes = real(row.value) * width_;
  const double step = real(row.value) * (1 + 2 * spill(bytes)) * pass_;
  for (int dimension = 0; dimension < std::countr_zero(ranks_); ++dimension) {
    choice.seconds += cube_.exchange(dimension, bytes) + step;
  }
  if (!scrambled_) choice.seconds += collective(Operation::alltoall, share(row.value)) + step;
  return {FftMethod::butterflies, length.value, choice.shape, choice.seconds};
}

/// `count` transforms of this length, but for FFTW's part. Wide tiles save start-ups and read
/// memory in long pieces; narrow ones stay in the cache.
Pricing::Pass Pricing::tiled_pass(std::uint64_t length, std::uint64_t count, int exchanges) const {
  // Without an exchange, the tile is of whole rows.
  const double shortest_piece = exchanges == 0 ? width_ : 256;
  constexpr double smallest_tile = 128 << 10;
  const auto price = [&](std::size_t tile) {
    const double tiles = std::ceil(share(count) / real(tile));
    const double numbers = real(tile) * real(length);
    const double exchange = collective(Operation::alltoall, real(tile) * share(length));
    return Pass{tile, tiles * (exchanges * exchange + numbers * spill(numbers * width_) * pass_)};
  };
  const std::uint64_t own = ceil_div(count, ranks_);
  const double narrowest = std::max(shortest_piece, smallest_tile / real(length)) / width_;
  std::size_t tile = std::bit_floor(static_cast<std::size_t>(narrowest));
  Pass best = price(std::min(tile, own));
  for (; tile < own; tile *= 2) {
    const Pass wider = price(std::min(2 * tile, own));
    if (wider.seconds >= 0.97 * best.seconds) break;
    best = wider;
  }
  return best;
}

FftChoice Pricing::transpose(const Length& length) const {
  const std::uint64_t n = length.value;
  const double most_per_rank = 1.5 * share(n) + 4 * std::sqrt(real(n));
  FftShape shape;
  double least_passes = never;
  for (const std::uint64_t rows : length.divisors()) {
    const std::uint64_t columns = n / rows;
    const double in_columns = share(columns) * real(rows);
    const double in_rows = share(rows) * real(columns);
    if (std::max(in_columns, in_rows) > most_per_rank) continue;
    // Long columns are transposed for FFTW and back, and long rows only afterwards.
    const auto copies = [](std::uint64_t side) { return side > fft_tuning::longest_strided; };
    const double sweep = 1 + spill(share(n) * width_);
    const double skew = 0.01 * std::abs(std::log2(real(rows) / real(columns)));
    const double passes =
        in_columns * (fftw_passes(length, rows) + 2 * copies(rows) + sweep + skew) +
        in_rows * (fftw_passes(length, columns) + copies(columns) + sweep + 1);
    if (passes >= least_passes) continue;
    least_passes = passes;
    shape = {rows, columns};
  }
  if (least_passes == never) return {.seconds = never};

  const Pass first = tiled_pass(shape.rows, shape.columns, 2);
  const Pass second = tiled_pass(shape.columns, shape.rows, scrambled_ ? 0 : 1);
  return {FftMethod::transpose,
          n,
          {shape.rows, shape.columns, first.tile, second.tile},
          least_passes * pass_ + first.seconds + second.seconds};
}

FftChoice Pricing::as_convolution(FftMethod method, std::uint64_t length) const {
  const Pricing padded{cube_, static_cast<int>(ranks_), static_cast<std::size_t>(width_), true};
  FftChoice cheapest{.seconds = never};
  for (const std::uint64_t odd_part : {1, 3, 5, 7, 9}) {
    const std::uint64_t power = std::bit_ceil(ceil_div(2 * length - 1, odd_part));
    const std::uint64_t least_power = method == FftMethod::butterflies ? ranks_ : 2;
    FftChoice choice = padded.best(method, Length{odd_part * std::max(power, least_power)});
    // A transpose neither holds nor sends the padding, and keeps the spectrum in the cache.
    const bool pruned = choice.method == FftMethod::transpose;
    const double block = share(pruned ? length : choice.length);
    choice.seconds = (pruned ? 1.6 : 2) * choice.seconds + 2 * collective(Operation::shift, block) +
                     3 * block * (1 + spill(block * width_)) * pass_;
    if (choice.seconds < cheapest.seconds) cheapest = choice;
  }
  return cheapest;
}

std::optional<FftMethod> method_named(std::string_view name, int ranks) {
  if (name.empty()) return std::nullopt;
  const auto* found = std::ranges::find(method_names, name);
  if (found == method_names.end()) {
    throw Error{fmt::format("there is no algorithm '{}'; choose from {}", name,
                            fmt::join(method_names, ", "))};
  }
  const auto method = static_cast<FftMethod>(found - method_names.begin());
  if (method == FftMethod::butterflies && !is_power_of_two(ranks)) {
    throw Error{fmt::format("the algorithm '{}' needs a power of two of ranks, and there are {}",
                            name, ranks)};
  }
  return method;
}

}  // namespace

std::string_view name_of(FftMethod method) { return method_names[static_cast<int>(method)]; }

FftChoice choose_fft(const PaperCube& cube, const FftLoad& load, std::string_view name) {
  const std::optional<FftMethod> named = method_named(name, cube.size());
  const Pricing pricing{cube, cube.size(), load.width, load.scrambled};
  const Length length{load.length};
  FftChoice cheapest{.seconds = never};
  const auto consider = [&](const FftChoice& choice) {
    if (choice.seconds < cheapest.seconds) cheapest = choice;
  };

  const bool fits_one_rank = load.length <= longest_gathered || cube.size() == 1;
  if (named ? named == FftMethod::gather : fits_one_rank) {
    consider(pricing.best(FftMethod::gather, length));
  }
  const std::array shared{FftMethod::butterflies, FftMethod::transpose};
  for (const FftMethod method : shared) {
    if (named.value_or(method) == method) consider(pricing.best(method, length));
  }
  // Where a direct way is as accurate as FFTW on small primes, a convolution would be less so.
  const bool has_large_prime = load.length > 1 && length.primes.back() > largest_small_prime;
  const bool short_and_alone = cube.size() == 1 && load.length <= longest_gathered;
  if (cheapest.seconds != never && (!has_large_prime || short_and_alone)) return cheapest;
  for (const FftMethod method : shared) {
    if (named.value_or(method) == method) consider(pricing.as_convolution(method, load.length));
  }
  return cheapest;
}

FftChoice choose_fft(const Profile& profile, const Placement& placement, const Model& model,
                     const FftLoad& load, std::string_view name) {
  const Machine machine{profile};
  return choose_fft(PaperCube{machine, placement, model}, load, name);
}

double fft_seconds(const PaperCube& cube, double block) {
  // Between two powers of two, the time is taken to grow in a straight line.
  constexpr double longest = 0x1p60;
  const double length = std::max(1.0, block / sizeof(double) * cube.size());
  const std::uint64_t below = std::bit_floor(static_cast<std::uint64_t>(std::min(length, longest)));
  const double low = choose_fft(cube, {below}).seconds;
  const double high = choose_fft(cube, {2 * below}).seconds;
  return low + (high - low) * (length / real(below) - 1) +
         cube.collective(Operation::allreduce, sizeof(std::uint64_t));
}

}  // namespace xorcube
