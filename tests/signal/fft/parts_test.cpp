// The kernels on every instruction set, tiles that the model would choose only for long arrays, and
// the promise to allocate nothing.
#include <numbers>

#include <xorcube/fft.hpp>

#include "array/blocks.hpp"
#include "reference.hpp"
#include "signal/fft/agreement.hpp"
#include "signal/fft/kernels.hpp"
#include "signal/fft/roots.hpp"
#include "support/allocations.hpp"
#include "support/cube_test.hpp"
#include "support/each_target.hpp"

namespace xorcube::test {
namespace {

using signal::FftKernels;

XORCUBE_CUBE_SUITE(FourierParts);

template <class T>
void check_kernels(std::size_t rows, std::size_t columns) {
  using Complex = std::complex<T>;
  const auto& kernels = FftKernels<T>::best();
  const std::size_t count = rows * columns;
  const Numbers<T> numbers = noise<T>(3 * count);
  const Complex *in = numbers.data(), *other = in + count, *table = other + count;
  const Complex factor{0.75, -2};
  Numbers<T> out(count);
  const auto expect = [&](const char* kernel, auto expected) {
    for (std::size_t i = 0; i < count; ++i) {
      ASSERT_LT(std::abs(out[i] - expected(i)), 16 * std::numeric_limits<T>::epsilon())
          << kernel << " of " << rows << " by " << columns << " at " << i;
    }
  };

  kernels.copy({out.data(), columns}, {in, columns}, {rows, columns});
  expect("copy", [&](std::size_t i) { return in[i]; });
  kernels.transpose({out.data(), rows}, {in, columns}, {rows, columns});
  expect("transpose", [&](std::size_t i) { return in[i % rows * columns + i / rows]; });
  for (const bool past_cache : {false, true}) {
    const signal::Buffer<Complex> aligned{count};
    kernels.rotate_rows({aligned.data(), columns}, {in, columns}, {rows, columns},
                        {other, {table, columns}, Direction::backward}, past_cache);
    std::copy_n(aligned.data(), count, out.begin());
    expect("rotate_rows",
           [&](std::size_t i) { return in[i] * other[i / columns] * std::conj(table[i]); });
  }
  kernels.rotate(out.data(), in, count, {factor, table});
  expect("rotate", [&](std::size_t i) { return in[i] * factor * table[i]; });
  kernels.butterfly(out.data(), in, -1, other, count, {factor});
  expect("butterfly", [&](std::size_t i) { return (other[i] - in[i]) * factor; });
  kernels.untangle(out.data(), in, other, count, {factor, table});
  expect("untangle", [&](std::size_t i) {
    const Complex image = std::conj(other[count - 1 - i]);
    return (in[i] + image) / T{2} + (in[i] - image) * factor * table[i];
  });
}

TEST(FourierKernels, AgreeWithTheirDefinitionsOnEachTarget) {
  on_each_target([] {
    for (const std::size_t rows : {1, 2, 4, 7, 37}) {
      for (const std::size_t columns : {1, 2, 8, 21, 41}) {
        check_kernels<float>(rows, columns);
        check_kernels<double>(rows, columns);
      }
    }
  });
}

TEST(FourierRoots, AreRightToAnUlp) {
  for (const std::uint64_t n : {1, 2, 12, 1009, 3'000'017}) {
    const signal::Roots roots{n};
    for (std::uint64_t power = 0; power < n; power += 1 + n / 500) {
      const auto exact = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * power / n);
      ASSERT_LT(std::abs(std::complex<long double>{roots(power)} - exact), 0x1p-52) << power;
    }
  }
}

TEST_P(FourierParts, TilesOfAnyWidthCoverTheMatrix) {
  unsigned seed = 0;
  for (const FftShape shape : {FftShape{30, 50, 3, 2}, FftShape{130, 27, 1, 5},
                               FftShape{15, 135, 9, 1}, FftShape{132, 140, 5, 9}}) {
    const Numbers<float> whole = noise<float>(shape.rows * shape.columns);
    const Numbers<float> block = Cut{cube, whole.size(), seed++ * 3}(whole);
    const Layout blocks = signal::layout_of_blocks(cube, block.size());
    const auto method =
        signal::Methods<float>::transpose({signal::Ranks{cube}, blocks, blocks}, shape);
    Numbers<float> out(block.size());
    method->forward(block.data(), out.data());
    EXPECT_TRUE(Reference(cube, whole, Direction::forward).matches(collected(cube, out)));
    method->inverse(block.data(), out.data());
    EXPECT_TRUE(Reference(cube, whole, Direction::backward).matches(collected(cube, out)));
  }
}

TEST_P(FourierParts, AConvolutionSkipsItsPaddingInAnyShape) {
  unsigned seed = 0;
  for (const FftShape shape : {FftShape{30, 50, 3, 2}, FftShape{160, 9, 1, 7},
                               FftShape{1, 1500, 40, 1}, FftShape{3, 540, 32, 2}}) {
    const Numbers<double> whole = noise<double>(701);
    const Numbers<double> block = Cut{cube, whole.size(), seed++}(whole);
    const Layout blocks = signal::layout_of_blocks(cube, block.size());
    const auto method =
        signal::Methods<double>::make({signal::Ranks{cube}, blocks, blocks},
                                      {FftMethod::transpose, shape.rows * shape.columns, shape});
    Numbers<double> out(block.size());
    method->forward(block.data(), out.data());
    EXPECT_TRUE(Reference(cube, whole, Direction::forward).matches(collected(cube, out)));
    method->inverse(block.data(), out.data());
    EXPECT_TRUE(Reference(cube, whole, Direction::backward).matches(collected(cube, out)));
  }
}

TEST_P(FourierParts, RunningAPlanAllocatesNothingEvenTheFirstTime) {
  for (const std::string_view name : {"gather", "transpose", "butterflies"}) {
    if (name == "butterflies" && !is_power_of_two(cube.size())) continue;
    for (const std::size_t length : {4096, 1009}) {
      Numbers<double> signal = Cut{cube, length, 3}(noise<double>(length));
      std::vector<double> reals(signal.size(), 1);
      Fft<double> natural{cube, signal.size(), {.algorithm = name}};
      Fft<double> scrambled{cube, signal.size(), FftOrder::scrambled, {.algorithm = name}};
      RealFft<double> real{cube, reals.size(), {.algorithm = name}};
      Numbers<double> spectrum(scrambled.spectrum_block()), half(real.spectrum_block());

      const std::size_t before = allocations();
      natural.forward(signal, signal);
      natural.inverse(signal, signal);
      scrambled.forward(reals, spectrum);
      scrambled.inverse(spectrum, signal);
      real.forward(reals, half);
      real.inverse(half, reals);
      EXPECT_EQ(allocations(), before) << name << ' ' << length;
    }
  }
}

}  // namespace
}  // namespace xorcube::test
