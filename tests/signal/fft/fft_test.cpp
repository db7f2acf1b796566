#include <xorcube/fft.hpp>

#include <rapidcheck.h>

#include <bit>
#include <cmath>
#include <optional>
#include <string_view>

#include "array/blocks.hpp"
#include "reference.hpp"
#include "support/cube_test.hpp"
#include "support/error_message.hpp"

namespace xorcube::test {
namespace {

XORCUBE_CUBE_SUITE(Fourier);

std::vector<std::string_view> algorithms(const Cube& cube) {
  if (std::has_single_bit(static_cast<unsigned>(cube.size()))) {
    return {"transpose", "gather", "butterflies"};
  }
  return {"transpose", "gather"};
}

/// Forward and back, from one range into another.
template <class T>
void check_complex(Cube& cube, std::size_t length, unsigned seed, FftOrder order,
                   const FftOptions& options) {
  SCOPED_TRACE(testing::Message() << length << " numbers of " << sizeof(T) << " bytes, cut " << seed
                                  << ", order " << static_cast<int>(order) << ", "
                                  << options.algorithm);
  const Numbers<T> whole = noise<T>(length);
  Numbers<T> signal = Cut{cube, length, seed}(whole);
  Fft<T> plan{cube, signal.size(), order, options};
  ASSERT_EQ(plan.size(), length);
  if (order == FftOrder::natural) {
    ASSERT_EQ(plan.spectrum_block(), signal.size());
  }

  Numbers<T> spectrum(plan.spectrum_block());
  plan.forward(signal, spectrum);
  ASSERT_EQ(signal, (Cut{cube, length, seed}(whole)));
  std::vector<std::uint64_t> frequencies(spectrum.size());
  for (std::size_t i = 0; i < spectrum.size(); ++i) frequencies[i] = plan.frequency(i);
  const auto values = collected(cube, spectrum);
  const auto places = collected(cube, frequencies);
  Numbers<T> ordered(values.size(), std::nanf(""));
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_TRUE(order == FftOrder::scrambled || places[i] == i);
    ordered.at(places[i]) = values[i];
  }
  ASSERT_EQ(ordered.size(), cube.rank() == 0 ? length : 0);
  ASSERT_TRUE(Reference(cube, whole, Direction::forward).matches(ordered));

  for (std::size_t i = 0; i < spectrum.size(); ++i) spectrum[i] = whole[frequencies[i]];
  plan.inverse(spectrum, signal);
  ASSERT_TRUE(Reference(cube, whole, Direction::backward).matches(collected(cube, signal)));
}

template <class T>
void check_real(Cube& cube, std::size_t length, unsigned seed) {
  SCOPED_TRACE(testing::Message() << length << " reals of " << sizeof(T) << " bytes, cut " << seed);
  const Numbers<T> drawn = noise<T>(length);
  std::vector<T> whole;
  for (const auto number : drawn) whole.push_back(number.real());
  std::vector<T> signal = Cut{cube, length, seed}(whole);
  const Numbers<T> half{drawn.begin(), drawn.begin() + length / 2 + 1};
  const Cut spectrum_cut{cube, half.size(), seed + 1};
  Numbers<T> spectrum = spectrum_cut(half);

  RealFft<T> plan{cube, signal.size(), spectrum.size()};
  plan.forward(signal, spectrum);
  const Reference<T> forward{cube, {whole.begin(), whole.end()}, Direction::forward};
  ASSERT_TRUE(forward.matches(collected(cube, spectrum)));

  Numbers<T> all(signal.size());
  Fft<T>{cube, signal.size()}.forward(signal, all);
  ASSERT_TRUE(forward.matches(collected(cube, all)));

  Numbers<T> symmetric(length);
  for (std::size_t k = 0; k < half.size(); ++k) {
    symmetric[k] = 2 * k % length == 0 ? half[k].real() : half[k];
    symmetric[(length - k) % length] = std::conj(symmetric[k]);
  }
  plan.inverse(spectrum_cut(half), signal);
  const std::vector<T> back = collected(cube, signal);
  ASSERT_TRUE(Reference(cube, symmetric, Direction::backward).matches({back.begin(), back.end()}));
}

TEST_P(Fourier, FollowsNumpysConventions) {
  using Complex = std::complex<double>;
  Numbers<double> data = listed<Complex>(cube, {{1, 2}, {}, {3}, {4}});
  fft(cube, data, data);
  EXPECT_EQ(data, listed<Complex>(cube, {{10, {-2, 2}}, {}, {-2}, {{-2, -2}}}));
  ifft(cube, data, data);
  EXPECT_EQ(data, listed<Complex>(cube, {{1, 2}, {}, {3}, {4}}));
}

TEST_P(Fourier, EachAlgorithmTakesAnyLengthInBothOrders) {
  unsigned seed = 0;
  for (const std::string_view name : algorithms(cube)) {
    for (const std::size_t length : {1, 2, 7, 64, 1000, 1009, 2 * 499, 37 * 37}) {
      for (const FftOrder order : {FftOrder::natural, FftOrder::scrambled}) {
        const auto check = seed % 3 == 0 ? check_complex<float> : check_complex<double>;
        check(cube, length, seed++ % 7, order, {.algorithm = name});
      }
    }
  }
}

TEST_P(Fourier, LongArraysAreAsAccurateAsFftwAllows) {
  if (GetParam() == Transport::shm) {
    check_complex<double>(cube, 1 << 16, 0, FftOrder::natural, {});
    check_complex<float>(cube, 20'011, 3, FftOrder::natural, {});
  } else {
    check_complex<float>(cube, 3 * 5 * 7 * 9 * 49, 4, FftOrder::scrambled, {});
    check_complex<double>(cube, 16'411, 0, FftOrder::natural, {});
  }
}

TEST_P(Fourier, MeasuredPlansGiveTheSameAnswers) {
  check_complex<double>(cube, 48, 3, FftOrder::natural, {Planning::measure, "transpose"});
}

TEST_P(Fourier, RealSignalsGiveHalfASpectrum) {
  unsigned seed = 0;
  for (const std::size_t length : {1, 2, 3, 4, 6, 30, 1001, 1024, 2 * 1009, 18'000}) {
    (seed % 3 == 0 ? check_real<float> : check_real<double>)(cube, length, seed % 6);
    ++seed;
  }
  const RealFft<float> plan{cube, 10};
  const std::size_t before = cube.exscan(plan.spectrum_block(), std::size_t{0}, std::plus{});
  EXPECT_EQ(plan.spectrum_block(), cube.rank() == 0 ? 6 : 5);
  EXPECT_EQ(plan.frequency(2), before + 2);
}

TEST_P(Fourier, RandomLengthsInRandomBlocks) {
  EXPECT_TRUE(rc::check([&] {
    const auto length = *rc::gen::inRange<std::size_t>(1, 3000);
    const auto seed = *rc::gen::inRange(0U, 1000U);
    const auto order = *rc::gen::element(FftOrder::natural, FftOrder::scrambled);
    check_complex<double>(cube, length, seed, order,
                          {.algorithm = *rc::gen::elementOf(algorithms(cube))});
  }));
}

TEST_P(Fourier, RangesMayOverlapAndNeedNoAlignment) {
  const Numbers<float> whole = noise<float>(1536);
  const Reference reference{cube, whole, Direction::forward};
  const Numbers<float> block = Cut{cube, whole.size(), 0}(whole);
  for (const std::string_view name : algorithms(cube)) {
    Fft<float> plan{cube, block.size(), {.algorithm = name}};
    for (const std::size_t out : {std::size_t{0}, std::size_t{1}, block.size() + 1}) {
      Numbers<float> room(2 * block.size() + 1);
      std::ranges::copy(block, room.begin() + 1);
      const auto spectrum = std::span{room}.subspan(out, block.size());
      plan.forward(std::span{room}.subspan(1, block.size()), spectrum);
      const Numbers<float> result{spectrum.begin(), spectrum.end()};
      EXPECT_TRUE(reference.matches(collected(cube, result))) << name << " at " << out;
    }
  }
}

TEST_P(Fourier, ANanLeavesNoTraceInLaterRuns) {
  for (const std::size_t length : {1000, 1009}) {
    const Numbers<double> signal = Cut{cube, length, 0}(noise<double>(length));
    Numbers<double> before(signal.size()), after(signal.size(), std::nan(""));
    Fft<double> plan{cube, signal.size(), {.algorithm = "transpose"}};
    plan.forward(signal, before);
    plan.forward(after, after);
    EXPECT_TRUE(std::isnan(after.front().real()));
    plan.forward(signal, after);
    EXPECT_EQ(after, before);
  }
}

TEST_P(Fourier, AResultThatFitsDoesNotOverflowOnTheWay) {
  constexpr std::size_t length = 8209;
  constexpr float sum = 1e38F;
  for (const std::string_view name : algorithms(cube)) {
    Numbers<float> data = Cut{cube, length, 0}(Numbers<float>(length, sum / length));
    fft(cube, data, data, {name});
    EXPECT_NEAR(data[0].real() / sum, cube.rank() == 0 ? 1 : 0, 1e-5) << name;
  }
}

TEST_P(Fourier, PlansOutliveTheirCube) {
  std::optional<Cube> own{std::in_place, cube.communicator(), cube.settings()};
  Fft<double> plan{*own, 8};
  RealFft<double> real{*own, 8};
  own.reset();

  Numbers<double> data(8, 1), half(real.spectrum_block());
  plan.forward(data, data);
  real.forward(std::vector<double>(8, 1), half);
  const int expected = cube.rank() == 0 ? 8 * cube.size() : 0;
  EXPECT_NEAR(data[0].real(), expected, 1e-12);
  EXPECT_NEAR(half[0].real(), expected, 1e-12);
}

TEST_P(Fourier, WhatOneRankGetsWrongFailsOnAll) {
  const bool last = cube.rank() + 1 == cube.size();
  EXPECT_TRUE(fails_with("the array is empty", [&] { Fft<double>{cube, 0}; }));
  EXPECT_TRUE(fails_with("more than 2^48", [&] { Fft<double>{cube, last ? ~std::size_t{0} : 1}; }));
  EXPECT_TRUE(fails_with("choose from gather, butterflies, transpose", [&] {
    Fft<double>{cube, 8, {.algorithm = "fast"}};
  }));
  EXPECT_TRUE(fails_with("frequencies, but the spectrum has", [&] { RealFft<float>{cube, 8, 9}; }));
  EXPECT_TRUE(fails_with("but the spectrum has 0", [&] { RealFft<float>{cube, 8, 0}; }));
  if (algorithms(cube).size() == 2) {
    EXPECT_TRUE(fails_with("needs a power of two of ranks", [&] {
      Fft<double>{cube, 8, {.algorithm = "butterflies"}};
    }));
  }

  Fft<double> plan{cube, 8};
  Numbers<double> right(8, 1), odd(last ? 7 : 8);
  EXPECT_TRUE(fails_with("the signal has 7 elements", [&] { plan.forward(odd, right); }));
  EXPECT_TRUE(fails_with("the spectrum has 7 elements", [&] { plan.inverse(odd, right); }));
  EXPECT_TRUE(fails_with("but the output has 7", [&] { fft(cube, right, odd); }));
  EXPECT_TRUE(fails_with("overlaps the real signal", [&] {
    plan.forward(std::span{reinterpret_cast<const double*>(right.data()), 8}, right);
  }));
  if (cube.size() > 1) {
    EXPECT_TRUE(fails_with("some for the inverse", [&] {
      last ? plan.inverse(right, right) : plan.forward(right, right);
    }));
    EXPECT_TRUE(fails_with("has other options", [&] {
      Fft<double>{cube, 8, last ? FftOrder::scrambled : FftOrder::natural};
    }));
  }
  plan.forward(right, right);
  EXPECT_NEAR(right[0].real(), cube.rank() == 0 ? 8 * cube.size() : 0, 1e-12);
}

}  // namespace
}  // namespace xorcube::test
