#include <gtest/gtest.h>

#include "signal/local_fft.hpp"
#include "support/error_message.hpp"

namespace xorcube::signal {
namespace {

TEST(WithoutFftw, TransformsSayWhatIsMissing) {
  EXPECT_FALSE(has_fftw());
  EXPECT_TRUE(test::fails_with("libfftw3-dev", require_fftw));
  std::complex<float> number;
  EXPECT_TRUE(test::fails_with("built without FFTW", [&] {
    LocalFft<float>{{{1}}, {}, &number, &number, Direction::forward, Planning::estimate};
  }));
}

}  // namespace
}  // namespace xorcube::signal
