#include "signal/moments/guarded_row.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "signal/moments/texture.hpp"

namespace xorcube::signal::higher_order {
namespace {

/// How far a tile's norms may exceed a column's magnitudes. They are a loose bound on the error.
constexpr double tolerated_excess = 32;
/// More than the error of a transform, as a part of the norms.
constexpr double blur = 1 / roundable;
/// Magnitudes are measured anew once the norms have fallen so far, which is well above the blur.
constexpr double worth_measuring = 0x1p-20;

constexpr double infinity = std::numeric_limits<double>::infinity();

double least_nonzero(std::span<const double> values) {
  double least = infinity;
  for (const double value : values) {
    if (value != 0) least = std::min(least, std::abs(value));
  }
  return least;
}

struct Tile : Correlation {
  explicit Tile(const Correlation& part)
      : Correlation{part.trimmed()},
        samples_norm{norms_of(samples).euclidean},
        norms{norms_of(weights).euclidean * samples_norm} {}

  /// Across the longer side.
  std::array<Tile, 2> halves() const {
    const std::size_t half = std::max(weights.size(), sums.size()) / 2;
    if (weights.size() > sums.size()) {
      return {Tile{{weights.first(half), samples, sums}},
              Tile{{weights.subspan(half), samples.subspan(half), sums}}};
    }
    return {Tile{{weights, samples, sums.first(half)}},
            Tile{{weights, samples.subspan(half), sums.subspan(half)}}};
  }

  double samples_norm;
  double norms;
};

/// Takes numbers apart, from their leading bits down, into whole numbers of a roundable size.
class Digits {
 public:
  /// Of an array of digits.
  static constexpr double largest_norm = 0x1p22;
  static_assert(largest_norm * largest_norm <= roundable);

  /// `room` is twice as long as `values`.
  Digits(std::span<const double> values, std::span<double> room)
      : rest_{room.first(values.size())}, digits_{room.last(values.size())} {
    std::ranges::copy(values, rest_.begin());
  }

  std::span<const double> rest() const { return rest_; }
  std::span<const double> digits() const { return digits_; }

  /// Moves the next digits out of the rest, whose norm is given, and returns their unit.
  double peel(double norm) {
    const double unit = std::max(std::ldexp(2 / largest_norm, std::ilogb(norm)),
                                 std::numeric_limits<double>::denorm_min());
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      digits_[i] = static_cast<std::int32_t>(rest_[i] / unit);
      rest_[i] -= digits_[i] * unit;
    }
    return unit;
  }

 private:
  std::span<double> rest_;
  std::span<double> digits_;
};

class GuardedRow {
 public:
  GuardedRow(const Correlation& row, bool whole, Correlator& correlator, Scratch& memory)
      : row_{row}, whole_{whole}, correlator_{correlator} {
    const std::size_t width = row.sums.size();
    const std::span room = room_for<double>(memory, 4 * (width + row.weights.size()));
    magnitudes_ = room.first(width);
    found_ = room.subspan(width, width);
    copies_ = room.subspan(2 * width);
    std::ranges::fill(magnitudes_, 0);
  }

  void add_all() { add(row_, infinity); }

 private:
  /// `measured` is the norms of the last tile around this one whose magnitudes were measured.
  void add(const Tile& tile, double measured) {
    if (tile.norms == 0) return;
    const std::size_t width = tile.sums.size();
    const double cost_ratio = cost_of_products(1, width, tile.weights.size()) /
                              cost_of_guarded_row(width, tile.weights.size());
    if (cost_ratio <= 1) return add_products(tile);
    if (whole_ && tile.norms <= tolerated_excess * first_inexact) return add_by_digits(tile);
    if (tile.norms > harmless_norms(tile) && tile.norms < measured * worth_measuring) {
      measure(tile);
      if (measured == infinity && std::ranges::min(magnitudes_of(tile)) == 0) count_terms();
      measured = tile.norms;
    }
    if (tile.norms <= harmless_norms(tile)) return add_transformed(tile);

    // The greater half first, since beside its magnitudes the other may be harmless.
    auto [greater, lesser] = tile.halves();
    if (greater.norms < lesser.norms) std::swap(greater, lesser);
    const bool lopsided = greater.norms > 4 * lesser.norms;
    if (!lopsided && pairs_of_digits(tile) < 2 * cost_ratio) return add_by_digits(tile);
    add(greater, measured);
    add(lesser, measured);
  }

  std::span<double> magnitudes_of(const Correlation& part) const {
    return magnitudes_.subspan(part.sums.data() - row_.sums.data(), part.sums.size());
  }

  /// The largest whose error does not matter to any of the tile's columns.
  double harmless_norms(const Tile& tile) const {
    const double least = std::ranges::min(magnitudes_of(tile));
    return whole_ && least < first_inexact ? 0 : tolerated_excess * least;
  }

  /// About as many as `add_by_digits` would correlate.
  double pairs_of_digits(const Tile& tile) const {
    const double bits = std::log2(tile.norms / std::max(harmless_norms(tile), whole_ ? 1.0 : 0.0));
    const double places =
        1 + bits / std::log2(Digits::largest_norm / std::sqrt(tile.samples.size()));
    return places * (places + 1) / 2;
  }

  void measure(const Tile& tile) {
    const std::span known = magnitudes_of(tile);
    std::ranges::transform(
        known, correlate_each(tile, [](double x) { return std::abs(x); }), known.begin(),
        [&](double before, double found) { return std::max(before, found - blur * tile.norms); });
  }

  /// Finds the columns that have only zeros for terms, and a bound for those lost in the blur.
  void count_terms() {
    const double least_term = least_nonzero(row_.weights) * least_nonzero(row_.samples);
    const std::span known = magnitudes_of(row_);
    std::ranges::transform(known, correlate_each(row_, [](double x) { return x == 0 ? 0.0 : 1.0; }),
                           known.begin(), [&](double before, double count) {
                             return count < 0.5 ? infinity : std::max(before, count * least_term);
                           });
  }

  void add_products(const Tile& tile) {
    const std::span sums = found_.first(tile.sums.size());
    multiply_row({tile.weights, tile.samples, sums});
    accumulate(sums, tile);
  }

  void add_transformed(const Correlation& part) {
    accumulate(correlate(part.weights, part.samples, part.sums.size()), part);
  }

  /// The sums of digits are exact, and what is left after some of them is harmless.
  void add_by_digits(const Tile& tile) {
    const double harmless = harmless_norms(tile);
    Digits weights{tile.weights, copies_.first(2 * tile.weights.size())};
    double norm = 0;
    while ((norm = norms_of(weights.rest()).euclidean) * tile.samples_norm > harmless) {
      const double unit = weights.peel(norm);
      add_by_digits_of_samples({weights.digits(), tile.samples, tile.sums}, unit, harmless);
    }
    if (norm > 0) add_transformed({weights.rest(), tile.samples, tile.sums});
  }

  /// The weights are digits, of that `unit`.
  void add_by_digits_of_samples(const Correlation& part, double unit, double harmless) {
    const std::size_t width = part.sums.size();
    const double weights_norm = unit * norms_of(part.weights).euclidean;
    Digits samples{part.samples, copies_.last(2 * part.samples.size())};
    double norm = 0;
    while ((norm = norms_of(samples.rest()).euclidean) * weights_norm > harmless) {
      const double samples_unit = samples.peel(norm);
      const std::span sums = correlate(part.weights, samples.digits(), width);
      for (double& sum : sums) sum = std::rint(sum) * samples_unit;
      accumulate(sums, part, unit);
    }
    if (norm > 0) accumulate(correlate(part.weights, samples.rest(), width), part, unit);
  }

  std::span<double> correlate(std::span<const double> weights, std::span<const double> samples,
                              std::size_t width) {
    correlator_.correlate({weights, samples, found_.first(width)});
    return found_.first(width);
  }

  /// With every weight and sample changed.
  template <class Change>
  std::span<double> correlate_each(const Correlation& part, Change change) {
    const std::span weights = copies_.first(part.weights.size());
    const std::span samples = copies_.last(part.samples.size());
    std::ranges::transform(part.weights, weights.begin(), change);
    std::ranges::transform(part.samples, samples.begin(), change);
    return correlate(weights, samples, part.sums.size());
  }

  void accumulate(std::span<const double> sums, const Correlation& part, double unit = 1) const {
    const std::span magnitudes = magnitudes_of(part);
    for (std::size_t c = 0; c < sums.size(); ++c) {
      if (magnitudes[c] != infinity) part.sums[c] += sums[c] * unit;
    }
  }

  Tile row_;
  bool whole_;
  Correlator& correlator_;
  /// For each column, no more than the sum of its terms' magnitudes. Where they are all 0 it is
  /// infinite, and the column stays 0.
  std::span<double> magnitudes_;
  std::span<double> found_;
  std::span<double> copies_;
};

}  // namespace

double cost_of_guarded_row(std::size_t width, std::size_t terms) {
  return 2 * Correlator::cost_of_row(width, terms);
}

void sum_guarded_row(const Correlation& row, bool whole, Correlator& correlator, Scratch& memory) {
  std::ranges::fill(row.sums, 0);
  GuardedRow{row, whole, correlator, memory}.add_all();
}

}  // namespace xorcube::signal::higher_order
