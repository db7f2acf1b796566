#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

#include <xorcube/select.hpp>

#include "array/sort/job.hpp"
#include "array/sort/numbers.hpp"
#include "array/sort/select.hpp"
#include "kernels/sort.hpp"
#include "runtime/plan.hpp"

namespace xorcube::detail {
namespace {

template <class T>
double number_at(const std::byte* address) {
  return static_cast<double>(load<T>(address));
}

constexpr std::array<double (*)(const std::byte*), number_count> readers{
    number_at<std::int8_t>,   number_at<std::int16_t>,  number_at<std::int32_t>,
    number_at<std::int64_t>,  number_at<std::uint8_t>,  number_at<std::uint16_t>,
    number_at<std::uint32_t>, number_at<std::uint64_t>, number_at<float>,
    number_at<double>};

template <class Float>
bool any_nan(std::span<const std::byte> bytes) {
  const std::span numbers{reinterpret_cast<const Float*>(bytes.data()),
                          bytes.size() / sizeof(Float)};
  return kernels::sort_kernels(sizeof(Float))
             .any_nan_or_negative_zero(numbers.data(), numbers.size()) &&
         std::ranges::any_of(numbers, [](Float x) { return std::isnan(x); });
}

/// Measures from the nearer end, which gives NumPy's bits, and stays right where the gap is
/// infinite.
double interpolate(double low, double high, double fraction) {
  if (fraction == 0 || low == high) return low;
  const double gap = high - low;
  if (std::isinf(gap)) return low * (1 - fraction) + high * fraction;
  return fraction < 0.5 ? low + gap * fraction : high - gap * (1 - fraction);
}

}  // namespace

std::vector<double> quantiles(Cube& cube, std::span<const std::byte> in, Number number,
                              std::span<const double> fractions) {
  const NumberOrder order{number, SortDirection::ascending};
  const std::size_t width = sorting::ordering_of(order).width;
  std::uint64_t signature = sorting::variant_of(order);
  for (const double q : fractions) signature = mix(signature, std::bit_cast<std::uint64_t>(q));
  const Layout layout = sorting::agree_on_layout(cube, in.size() / width, signature,
                                                 "the element type or the quantiles");
  const std::size_t total = layout.total();
  if (total == 0) throw Error{"an empty array has no quantiles"};

  const auto last = static_cast<double>(total - 1);
  std::vector<std::uint64_t> neighbours;
  for (const double q : fractions) {
    if (!(q >= 0 && q <= 1)) throw Error{fmt::format("the quantile {} is not in [0, 1]", q)};
    neighbours.push_back(static_cast<std::uint64_t>(last * q));
    neighbours.push_back(static_cast<std::uint64_t>(std::ceil(last * q)));
  }

  std::vector<double> values(fractions.size(), std::numeric_limits<double>::quiet_NaN());
  if (number == Number::f32 || number == Number::f64) {
    const bool nan = number == Number::f32 ? any_nan<float>(in) : any_nan<double>(in);
    if (cube.allreduce(std::uint8_t{nan}, std::bit_or{})) return values;
  }

  std::vector<std::byte> found(neighbours.size() * width);
  sorting::select(cube, in.data(), layout, sorting::ordering_of(order), neighbours, found.data());
  const auto read = readers[static_cast<std::size_t>(number)];
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = interpolate(read(&found[2 * i * width]), read(&found[(2 * i + 1) * width]),
                            last * fractions[i] - static_cast<double>(neighbours[2 * i]));
  }
  return values;
}

}  // namespace xorcube::detail
