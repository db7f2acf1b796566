// Transforms within one rank. Nothing else in the library calls FFTW.
#pragma once

#include <complex>
#include <cstddef>
#include <initializer_list>
#include <memory>

#include <xorcube/direction.hpp>
#include <xorcube/planning.hpp>

namespace xorcube::signal {

bool has_fftw();
/// Throws an Error that says what to install if the library was built without FFTW.
void require_fftw();

/// Strides count complex numbers.
struct Axis {
  std::size_t length = 1;
  std::size_t in_stride = 1;
  std::size_t out_stride = 1;
};

/// A plan for unscaled complex transforms in float or double. Forward has the negative exponent.
/// Plans may be made, run and destroyed by several threads at once.
template <class T>
class LocalFft {
 public:
  using Complex = std::complex<T>;

  LocalFft() = default;

  /// Transforms along all `axes`, once for each index of `batch`. `in` is `out` or apart from it.
  /// Planning::measure overwrites both.
  LocalFft(std::initializer_list<Axis> axes, Axis batch, Complex* in, Complex* out,
           Direction direction, Planning planning);

  /// The arrays coincide if those planned with did, and are aligned as those were, modulo 16 bytes.
  /// An `in` apart from `out` is left as it was.
  void operator()(const Complex* in, Complex* out) const;

 private:
  struct Destroy {
    void operator()(void* plan) const;
  };

  std::unique_ptr<void, Destroy> plan_;
};

}  // namespace xorcube::signal
