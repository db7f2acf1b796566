// Moments and cumulants, up to order 4, of a signal whose blocks lie on the ranks in rank order.
// Link xorcube::signal. Every call that takes a Cube is collective, and fails on all ranks or none.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <xorcube/cube.hpp>

namespace xorcube::signal {

enum class Statistic : std::uint8_t {
  moments,
  central_moments,  ///< of each segment less its mean
  cumulants,
};

/// Estimates are averages over segments. Samples after the last whole segment are not used.
struct Segments {
  std::optional<std::uint64_t> length = std::nullopt;  ///< the whole record unless given
  std::uint64_t overlap = 0;                           ///< samples that neighbours share
};

/// What is divided among the ranks.
enum class Partition : std::uint8_t {
  automatic,
  lags,     ///< over a torus; every rank gets all samples
  samples,  ///< with halos; the ranks' sums are then added
};

/// How sums are formed, which decides what bounds their error.
enum class Summation : std::uint8_t {
  automatic,   ///< by transforms where they are faster and as accurate
  products,    ///< term by term: the magnitudes of that sum's own terms
  transforms,  ///< through FFTW: the norms of the sequences that are correlated
};

/// The same on all ranks.
struct MomentOptions {
  int order = 3;
  std::optional<std::uint64_t> max_lag = std::nullopt;  ///< all lags of a segment unless given
  Statistic statistic = Statistic::moments;
  /// Divides each sum by the number of its terms, and not by the number of samples.
  bool unbiased = false;
  Segments segments = {};
  Partition partition = Partition::automatic;
  Summation summation = Summation::automatic;
  /// The bytes that a rank may take; its part of what its node has free unless given.
  std::optional<std::uint64_t> memory_limit = std::nullopt;
};

/// Consecutive entries of an array.
struct Run {
  std::uint64_t first = 0;
  std::size_t count = 0;

  bool operator==(const Run&) const = default;
};

/// The estimates of every order up to the one asked for, of which each rank holds its share.
///
/// The packed array of order k has the lags max_lag ≥ i1 ≥ … ≥ i(k−1) ≥ 0, in lexicographic order.
/// The dense array has all lags from 0 to max_lag, in row-major order. The one entry of order 1,
/// the mean, lies on rank 0.
class XORCUBE_API Moments {
 public:
  struct State;
  using Lags = std::initializer_list<std::int64_t>;

  /// This rank's part of a packed array: the values of its runs, one run after another.
  struct Share {
    std::span<const double> values;
    std::span<const Run> runs;
  };

  explicit Moments(std::shared_ptr<const State> state) : state_{std::move(state)} {}

  int order() const;
  std::uint64_t max_lag() const;
  /// The one that was used.
  Partition partition() const;

  /// The estimate at these lags, on all ranks; its order is one more than their number. They may
  /// be negative and in any order. Throws if they and 0 span more than max_lag, unless that leaves
  /// the sum empty and so the estimate 0.
  double at(Cube& cube, Lags lags) const;
  /// The same if this rank holds it, as exactly one does. It does not communicate.
  std::optional<double> find(Lags lags) const;

  Share share(int order) const;
  /// The whole packed array, on all ranks.
  std::vector<double> gather(Cube& cube, int order) const;

  /// This rank's block of the dense array. Blocks lie in rank order, and end where i1 changes.
  Run dense_block(int order) const;
  /// Fills `out` with that block.
  void unfold(Cube& cube, int order, std::span<double> out) const;

 private:
  std::shared_ptr<const State> state_;
};

/// A rank's block of a signal. Any contiguous range of numbers converts to it, and one of doubles
/// is not copied.
class Samples {
 public:
  template <Input In>
    requires std::is_arithmetic_v<ElementOf<In>>
  Samples(const In& block) {
    if constexpr (std::same_as<ElementOf<In>, double>) {
      values_ = block;
    } else {
      values_ = widened_ = std::vector<double>(std::ranges::begin(block), std::ranges::end(block));
    }
  }
  Samples(const Samples&) = delete;
  Samples& operator=(const Samples&) = delete;

  std::span<const double> values() const { return values_; }

 private:
  std::vector<double> widened_;
  std::span<const double> values_;
};

/// Throws if a sample is not finite, or if the result would not fit in memory.
[[nodiscard]] XORCUBE_API Moments moments(Cube& cube, const Samples& block,
                                          const MomentOptions& options = {});

enum class Form : std::uint8_t { packed, dense };

/// For a caller that has yet to read its `samples`, in all: throws unless they and a result in that
/// form fit in memory. The message gives the result's size and the largest lag that would fit.
XORCUBE_API void require_room(Cube& cube, std::uint64_t samples, const MomentOptions& options,
                              Form form);

/// The terms of the defining sums, of all orders, that fall to each rank. `options` names a
/// partition. It needs no MPI.
[[nodiscard]] XORCUBE_API std::vector<double> count_multiply_adds(std::uint64_t samples,
                                                                  const MomentOptions& options,
                                                                  int ranks);

}  // namespace xorcube::signal
