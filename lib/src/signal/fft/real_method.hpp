#pragma once

#include "signal/fft/method.hpp"

namespace xorcube::signal {

/// Between n real numbers and the frequencies 0 to ⌊n/2⌋, by way of a complex transform.
template <class T>
class RealMethod {
 public:
  using Complex = std::complex<T>;

  static std::uint64_t complex_length(std::uint64_t n) { return n % 2 == 0 ? n / 2 : n; }
  /// The choice is for that length, in natural order.
  static std::unique_ptr<RealMethod> make(const Task& task, const FftChoice& choice);

  RealMethod() = default;
  RealMethod(const RealMethod&) = delete;
  RealMethod& operator=(const RealMethod&) = delete;
  virtual ~RealMethod() = default;

  // As those of a Method.
  virtual void forward(const T* in, Complex* out) = 0;
  virtual void inverse(const Complex* in, T* out) = 0;
  virtual void rehearse() = 0;
};

}  // namespace xorcube::signal
