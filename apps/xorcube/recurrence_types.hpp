// The types in which recurrences, filters and tridiagonal systems are solved.
#pragma once

#include <algorithm>
#include <initializer_list>

#include <xorcube/io.hpp>

namespace xorcube::cli {

/// NumPy's promotion, except that integers alone give float64, as in SciPy.
inline io::Type inexact_type(std::initializer_list<io::Type> types) {
  using enum io::Type;
  const auto inexact = [](io::Type type) { return io::kind_of(io::part_of(type)) == 'f'; };
  if (std::ranges::none_of(types, inexact)) return float64;
  for (const io::Type common : {float16, float32, float64, complex64}) {
    if (std::ranges::all_of(types, [=](io::Type type) { return io::widens(type, common); })) {
      return common;
    }
  }
  return complex128;
}

/// Calls `work(T{})` with the type in which an inexact `type` is computed: float for float16.
template <class Work>
void with_inexact_type(io::Type type, Work work) {
  switch (type) {
    case io::Type::complex128: return work(std::complex<double>{});
    case io::Type::complex64: return work(std::complex<float>{});
    case io::Type::float64: return work(double{});
    default: return work(float{});
  }
}

}  // namespace xorcube::cli
