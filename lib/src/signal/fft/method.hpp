// The ways to transform an array that lies on several ranks. Making one does not communicate.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <optional>

#include <xorcube/planning.hpp>

#include "model/fft_cost.hpp"
#include "signal/fft/route.hpp"

namespace xorcube::signal {

struct Task {
  Ranks ranks;
  Layout signal;
  /// Without it, the spectrum stays where it comes to be, in scrambled order.
  std::optional<Layout> spectrum;
  Planning planning = Planning::estimate;
  /// In a plan for padded convolutions, the number of elements before the padding.
  std::uint64_t unpadded = 0;
};

/// Those that a rank's block of the spectrum holds: a matrix in which they rise by one from row to
/// row, and by `step` along a row.
struct Frequencies {
  std::uint64_t first = 0;
  Extents extents;
  std::uint64_t step = 0;

  std::size_t count() const { return extents.rows * extents.columns; }
  std::uint64_t operator[](std::size_t index) const {
    return first + index / extents.columns + index % extents.columns * step;
  }
};

template <class T>
class Method {
 public:
  using Complex = std::complex<T>;

  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  // Both have read all of `in` before they write to `out`. The inverse divides by the length.
  virtual void forward(const Complex* in, Complex* out) = 0;
  virtual void inverse(const Complex* in, Complex* out) = 0;

  /// Transforms `data` in place, multiplies it by `filter`, a scrambled spectrum that is conjugated
  /// in the backward direction, and transforms it back. `data` lies as `convolved_layout` says.
  virtual void convolve(Complex* data, const Complex* filter, Direction direction);

  /// Makes each kind of call on the cube once, so that none allocates later. Collective.
  virtual void rehearse() = 0;

  /// For a task that leaves the order open.
  virtual Frequencies scrambled() const = 0;
};

/// Where a chosen method works on the first `length` elements of a convolution without moving them.
/// It may hold some of the padding too.
Layout convolved_layout(Ranks ranks, const FftChoice& choice, std::uint64_t length);

template <class T>
struct Methods {
  using Pointer = std::unique_ptr<Method<T>>;

  static Pointer make(const Task& task, const FftChoice& choice);

  static Pointer gather(const Task& task);
  static Pointer transpose(const Task& task, const FftShape& shape);
  static Pointer butterflies(const Task& task, const FftShape& local);
  static Pointer bluestein(const Task& task, const FftChoice& convolution);
};

}  // namespace xorcube::signal
