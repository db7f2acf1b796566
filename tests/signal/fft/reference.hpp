// Judges a distributed transform by serial FFTW's, in the same and in extended precision.
#pragma once

#include <fftw3.h>
#include <gtest/gtest.h>

#include <complex>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include <xorcube/cube.hpp>

#include "signal/local_fft.hpp"

namespace xorcube::test {

template <class T>
using Numbers = std::vector<std::complex<T>>;

/// The same on all ranks.
template <class T>
Numbers<T> noise(std::size_t length) {
  std::minstd_rand random(length + 1);
  std::uniform_real_distribution<T> uniform{-0.5, 0.5};
  Numbers<T> numbers(length);
  for (auto& number : numbers) number = {uniform(random), uniform(random)};
  return numbers;
}

template <class T>
Numbers<T> serial_transform(Numbers<T> in, Direction direction) {
  Numbers<T> out(in.size());
  if constexpr (std::is_same_v<T, long double>) {
    const fftwl_plan plan = fftwl_plan_dft_1d(
        static_cast<int>(in.size()), reinterpret_cast<fftwl_complex*>(in.data()),
        reinterpret_cast<fftwl_complex*>(out.data()),
        direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
  } else {
    const signal::LocalFft<T> plan{{{in.size()}}, {},        in.data(),
                                   out.data(),    direction, Planning::estimate};
    plan(in.data(), out.data());
  }
  if (direction == Direction::backward) {
    for (auto& number : out) number /= static_cast<T>(in.size());
  }
  return out;
}

/// The whole array on rank 0.
template <class T>
std::vector<T> collected(Cube& cube, const std::vector<T>& block) {
  std::vector<std::size_t> counts(cube.size());
  cube.allgather(std::array{block.size()}, counts);
  std::vector<T> whole(cube.rank() == 0 ? std::reduce(counts.begin(), counts.end()) : 0);
  cube.gatherv(block, whole, counts, Root{0});
  return whole;
}

/// The transform of one array, which only rank 0 works out.
template <class T>
class Reference {
 public:
  Reference(const Cube& cube, const Numbers<T>& in, Direction direction) {
    if (cube.rank() != 0) return;
    exact_ = serial_transform(Numbers<long double>{in.begin(), in.end()}, direction);
    // On a few numbers, FFTW may happen to make no error at all.
    constexpr long double least = std::numeric_limits<T>::epsilon() / 2;
    bound_ = 3 * std::max(least, error_of(serial_transform(in, direction)));
  }

  /// Whether these, on rank 0, are its first elements, with at most three times FFTW's error.
  testing::AssertionResult matches(const Numbers<T>& result) const {
    if (exact_.empty() || error_of(result) <= bound_) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the error is " << error_of(result) << ", not " << bound_;
  }

 private:
  long double error_of(const Numbers<T>& result) const {
    long double error = 0, norm = 0;
    for (std::size_t i = 0; i < result.size(); ++i) {
      error += std::norm(std::complex<long double>{result[i]} - exact_.at(i));
      norm += std::norm(exact_[i]);
    }
    return std::sqrt(error / norm);
  }

  Numbers<long double> exact_;
  long double bound_ = 0;
};

}  // namespace xorcube::test
