// Since 2jk = j² + k² − (k − j)², a transform is a convolution with a chirp, between two
// multiplications by its conjugate (Bluestein). The convolution is padded to a convenient length,
// and its spectrum stays in scrambled order.
//
// Any length and any p. Two transforms of at least twice the length, and a third to set it up.
#include <algorithm>
#include <bit>
#include <utility>

#include "signal/fft/kernels.hpp"
#include "signal/fft/method.hpp"
#include "signal/fft/roots.hpp"

namespace xorcube::signal {
namespace {

/// Calls `put(i, exp(−πi·j²/n))` for j = indices.first + i, with j < n.
template <class Put>
void for_each_chirp(const Roots& half_turns, std::uint64_t n, Stretch indices, Put put) {
  __extension__ using Wide = unsigned __int128;
  auto square = static_cast<std::uint64_t>(Wide{indices.first} * indices.first % (2 * n));
  for (std::size_t i = 0; i < indices.count; ++i) {
    put(i, half_turns(square));
    square += 2 * (indices.first + i) + 1;
    if (square >= 2 * n) square -= 2 * n;
  }
}

template <class T>
class Bluestein final : public Method<T> {
 public:
  using Complex = std::complex<T>;

  Bluestein(const Task& task, const FftChoice& convolution)
      : Bluestein{task, convolution,
                  convolved_layout(task.ranks, convolution, task.signal.total())} {}

  void forward(const Complex* in, Complex* out) override {
    run(Direction::forward, signal_, in, spectrum_, out);
  }
  void inverse(const Complex* in, Complex* out) override {
    run(Direction::backward, spectrum_, in, signal_, out);
  }

  void rehearse() override {
    signal_.rehearse();
    spectrum_.rehearse();
    padded_fft_->rehearse();
    transform_filter();
  }

  Frequencies scrambled() const override { return in_signal_blocks_; }

 private:
  Bluestein(const Task& task, const FftChoice& convolution, const Layout& convolved);

  /// This communicates, so it cannot be part of the construction.
  void transform_filter() {
    if (std::exchange(filter_is_transformed_, true)) return;
    padded_fft_->forward(filter_.data(), filter_.data());
  }

  /// The filter is even, so conjugating it conjugates its spectrum.
  void run(Direction direction, const Route& inward, const Complex* in, const Route& outward,
           Complex* out) {
    transform_filter();
    const auto rotate = FftKernels<T>::best().rotate;
    Complex* const work = work_.data();
    inward.there(in, work);
    rotate(work, work, chirp_.size(), {1, chirp_.data(), direction});
    std::fill(work + chirp_.size(), work + work_.size(), Complex{});
    padded_fft_->convolve(work, filter_.data(), direction);
    const auto scale = static_cast<T>(headroom_ * scale_of(direction, length_));
    rotate(work, work, chirp_.size(), {scale, chirp_.data(), direction});
    outward.back(work, out);
  }

  std::uint64_t length_;
  /// A power of two that divides the filter, lest the convolution overflow where its result fits.
  double headroom_;
  Frequencies in_signal_blocks_;
  Route signal_, spectrum_;
  std::unique_ptr<Method<T>> padded_fft_;
  Buffer<Complex> work_, filter_, chirp_;
  bool filter_is_transformed_ = false;
};

template <class T>
Bluestein<T>::Bluestein(const Task& task, const FftChoice& convolution, const Layout& convolved)
    : length_{task.signal.total()},
      headroom_{static_cast<double>(std::bit_ceil(convolution.length))},
      in_signal_blocks_{task.signal.begin(task.ranks.me), {task.signal.count(task.ranks.me), 1}},
      signal_{task.ranks, sizeof(Complex), task.signal, convolved},
      spectrum_{task.ranks, sizeof(Complex), task.spectrum.value_or(task.signal), convolved},
      work_{convolved.count(task.ranks.me)} {
  const int me = task.ranks.me;
  const Layout padded = convolved_layout(task.ranks, convolution, convolution.length);
  padded_fft_ =
      Methods<T>::make({task.ranks, padded, std::nullopt, task.planning, length_}, convolution);

  const Roots half_turns{2 * length_};
  const auto below_length = [&](std::size_t first, std::size_t last) {
    return Stretch{first, std::max(first, std::min<std::size_t>(last, length_)) - first};
  };
  const Stretch own = below_length(convolved.begin(me), convolved.end(me));
  chirp_ = Buffer<Complex>{own.count};
  for_each_chirp(half_turns, length_, own,
                 [&](std::size_t i, auto chirp) { chirp_.data()[i] = Complex{chirp}; });

  // The filter has the chirp's conjugate at j and at −j.
  const auto tap = [&](std::complex<double> chirp) {
    return Complex{std::conj(chirp) / headroom_};
  };
  const std::size_t begin = padded.begin(me), end = padded.end(me);
  filter_ = Buffer<Complex>{std::max(end - begin, padded_fft_->scrambled().count())};
  std::fill_n(filter_.data(), end - begin, Complex{});
  for_each_chirp(half_turns, length_, below_length(begin, end),
                 [&](std::size_t i, auto chirp) { filter_.data()[i] = tap(chirp); });
  const Stretch negated = below_length(padded.total() + 1 - end, padded.total() + 1 - begin);
  for_each_chirp(half_turns, length_, negated, [&](std::size_t i, auto chirp) {
    filter_.data()[end - begin - 1 - i] = tap(chirp);
  });
}

}  // namespace

template <class T>
auto Methods<T>::bluestein(const Task& task, const FftChoice& convolution) -> Pointer {
  return std::make_unique<Bluestein<T>>(task, convolution);
}

template auto Methods<float>::bluestein(const Task&, const FftChoice&) -> Pointer;
template auto Methods<double>::bluestein(const Task&, const FftChoice&) -> Pointer;

}  // namespace xorcube::signal
