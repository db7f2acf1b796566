// The keys gather all zeros in one stretch of the result and all NaNs in another, but order them by
// their bits. So both are noted beforehand, and written over those stretches afterwards.
#include "array/sort/float_ties.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include <xorcube/together.hpp>

#include "kernels/sort.hpp"
#include "runtime/scratch.hpp"

namespace xorcube::sorting {
namespace {

/// Judges by bits, as the keys do: a processor may be set to take subnormal numbers for zeros.
template <class Float>
class Classified {
  using Bits = std::conditional_t<sizeof(Float) == 4, std::int32_t, std::int64_t>;

 public:
  explicit Classified(const Float& x) : bits_{std::bit_cast<Bits>(x)} {}

  bool negative() const { return bits_ < 0; }
  bool zero() const { return magnitude() == 0; }
  bool nan() const {
    return magnitude() > std::bit_cast<Bits>(std::numeric_limits<Float>::infinity());
  }

 private:
  Bits magnitude() const { return bits_ & std::numeric_limits<Bits>::max(); }

  Bits bits_;
};

struct Census {
  std::size_t before_zeros = 0;
  std::size_t zeros = 0;
  std::size_t nans = 0;
};

template <class Float>
Census take_census(std::span<const Float> data, bool descending) {
  Census census;
  for (const Float& element : data) {
    const Classified x{element};
    const std::size_t zero = x.zero();
    const std::size_t nan = x.nan();
    census.before_zeros += (x.negative() != descending) * (1 - zero - nan);
    census.zeros += zero;
    census.nans += nan;
  }
  return census;
}

}  // namespace

template <class Float>
std::optional<FloatTies> find_ties(Cube& cube, std::span<const Float> data, bool descending,
                                   std::size_t total) {
  const bool ties_may_differ =
      kernels::sort_kernels(sizeof(Float)).any_nan_or_negative_zero(data.data(), data.size());
  if (!cube.allreduce(std::uint8_t{ties_may_differ}, std::bit_or{})) return std::nullopt;

  std::vector<Census> all(cube.size());
  cube.allgather(std::array{take_census(data, descending)}, all);

  std::vector<std::size_t> zeros;
  std::vector<std::size_t> nans;
  std::size_t first_zero = 0;
  std::size_t first_nan = total;
  std::size_t most = 0;
  for (const Census& census : all) {
    zeros.push_back(census.zeros);
    nans.push_back(census.nans);
    first_zero += census.before_zeros;
    first_nan -= census.nans;
    most = std::max({most, census.zeros, census.nans});
  }
  return FloatTies{Layout{zeros, first_zero}, Layout{nans, first_nan}, most};
}

template <class Float>
void sort_keeping_ties(Cube& cube, Job& job, std::span<Float> data, const FloatTies& ties) {
  // The NaNs, and later the zeros, leave from `aside`. Until then a zero needs only its sign.
  Scratch room;
  Float* aside = data.data();
  std::vector<bool> zero_signs;
  fail_together(cube, [&] {
    zero_signs.reserve(ties.zeros.count(cube.rank()));
    if (job.in_place()) {
      aside = reinterpret_cast<Float*>(room.reserve(ties.most_on_a_rank * sizeof(Float)));
    }
  });

  Float* next_nan = aside;
  for (Float& element : data) {
    const Classified x{element};
    if (x.zero()) zero_signs.push_back(x.negative());
    if (!x.nan()) continue;
    // Within the caller's block they are swapped, which loses nothing if the sort then fails.
    *next_nan = job.in_place() ? element : std::exchange(element, *next_nan);
    ++next_nan;
  }

  job.sort();

  redistribute(cube, sizeof(Float), ties.nans, aside, job.layout(), job.elements());
  std::transform(zero_signs.begin(), zero_signs.end(), aside,
                 [](bool negative) { return negative ? -Float{0} : Float{0}; });
  redistribute(cube, sizeof(Float), ties.zeros, aside, job.layout(), job.elements());
}

template std::optional<FloatTies> find_ties(Cube&, std::span<const float>, bool, std::size_t);
template std::optional<FloatTies> find_ties(Cube&, std::span<const double>, bool, std::size_t);
template void sort_keeping_ties(Cube&, Job&, std::span<float>, const FloatTies&);
template void sort_keeping_ties(Cube&, Job&, std::span<double>, const FloatTies&);

}  // namespace xorcube::sorting
