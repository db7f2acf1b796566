#include "kernels/combine.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#include "support/each_target.hpp"

namespace xorcube::kernels {
namespace {

template <class T>
std::vector<T> awkward_values(unsigned seed) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> choices{T{0}, T{1}, T{100}, Limits::max(), Limits::lowest(), static_cast<T>(-7)};
  if constexpr (std::floating_point<T>) {
    choices.insert(choices.end(), {-T{0}, Limits::infinity(), -Limits::quiet_NaN()});
  }
  std::mt19937 random{seed};
  std::vector<T> values(257);
  for (T& value : values) value = choices[random() % choices.size()];
  return values;
}

template <class T, class Op>
void check(const CombineTable& table, Op op) {
  constexpr auto builtin = detail::OperatorTraits<Op, T>::builtin;
  constexpr bool selects = detail::OperatorTraits<Op, T>::selects;
  using Wide = std::conditional_t<std::integral<T> && !selects, std::uint64_t, T>;
  const auto left = awkward_values<T>(1);
  const auto right = awkward_values<T>(2);
  auto out = left;
  table[static_cast<int>(builtin)][static_cast<int>(detail::number_of<T>)](
      nullptr, out.data(), out.data(), right.data(), out.size());

  for (std::size_t i = 0; i < out.size(); ++i) {
    const auto expected =
        static_cast<T>(op(static_cast<Wide>(left[i]), static_cast<Wide>(right[i])));
    if (!selects && std::isnan(expected) && std::isnan(out[i])) continue;
    using Bits = std::array<std::byte, sizeof(T)>;
    if (std::bit_cast<Bits>(expected) != std::bit_cast<Bits>(out[i])) {
      FAIL() << "operator " << static_cast<int>(builtin) << " on " << +left[i] << ", " << +right[i];
    }
  }
}

template <class T>
void check_operators(const CombineTable& table) {
  check<T>(table, std::plus{});
  check<T>(table, std::multiplies{});
  check<T>(table, min);
  check<T>(table, max);
  if constexpr (std::integral<T>) {
    check<T>(table, std::bit_and{});
    check<T>(table, std::bit_or{});
    check<T>(table, std::bit_xor{});
  }
}

template <class... T>
void check_types(const CombineTable& table) {
  (check_operators<T>(table), ...);
}

TEST(Combine, EveryKernelGivesTheBitsOfTheScalarOperator) {
  test::on_each_target([] {
    check_types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                std::uint32_t, std::uint64_t, float, double>(resolve_combine_table());
  });
}

}  // namespace
}  // namespace xorcube::kernels
