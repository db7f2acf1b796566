#include "signal/fft/real_method.hpp"

#include <algorithm>
#include <vector>

#include "signal/fft/ramp.hpp"

namespace xorcube::signal {
namespace {

/// The layout whose boundaries are those of `layout`, passed through `move`.
template <class Move>
Layout with_boundaries(Ranks ranks, const Layout& layout, Move move) {
  std::vector<std::size_t> counts(ranks.size);
  for (int rank = 0; rank < ranks.size; ++rank) {
    counts[rank] = move(layout.end(rank)) - move(layout.begin(rank));
  }
  return Layout{counts};
}

/// Takes each block of an array to the ranks that hold it once the array is reversed. The elements
/// within a block stay in their order.
Route mirror_route(Ranks ranks, std::size_t element_size, const Layout& layout) {
  const std::size_t count = layout.count(ranks.me);
  const std::size_t image = layout.total() - layout.end(ranks.me);
  Routes routes{.receives = layout.holders(image, image + count)};
  for (const auto& [peer, offset, length] : routes.receives) {
    routes.sends.push_back({peer, count - offset - length, length});
  }
  return {ranks, element_size, std::move(routes), count, count};
}

/// An even length 2h. Pairs of reals make h complex numbers, whose transform Z gives
/// X[k] = (Z[k] + Z̄[h−k]) / 2 − i·ω^k·(Z[k] − Z̄[h−k]) / 2. The conjugate factors undo that.
template <class T>
class InPairs final : public RealMethod<T> {
 public:
  using Complex = std::complex<T>;

  InPairs(const Task& task, const FftChoice& choice)
      : half_{task.signal.total() / 2},
        own_{task.spectrum->begin(task.ranks.me), task.spectrum->count(task.ranks.me)},
        mirror_route_{mirror_route(task.ranks, sizeof(Complex), *task.spectrum)},
        mirror_{own_.count},
        tangled_{own_.count},
        twiddles_{Roots{2 * half_}, 1, own_} {
    const auto in_pairs = [](std::size_t index) { return index / 2; };
    const auto rounded = [](std::size_t index) { return index / 2 * 2; };
    const auto without_last = [&](std::size_t index) { return std::min(index, half_); };
    const Layout whole_pairs = with_boundaries(task.ranks, task.signal, rounded);
    if (whole_pairs != task.signal) {
      pairing_.emplace(task.ranks, sizeof(T), task.signal, whole_pairs);
      pairs_ = Buffer<Complex>{whole_pairs.count(task.ranks.me) / 2};
    }
    complex_ =
        Methods<T>::make({task.ranks, with_boundaries(task.ranks, task.signal, in_pairs),
                          with_boundaries(task.ranks, *task.spectrum, without_last), task.planning},
                         choice);
  }

  void forward(const T* in, Complex* out) override {
    if (pairing_) pairing_->there(in, pairs_.data());
    complex_->forward(pairs(in), out);
    // Z[h] is Z[0], which only its mirror image knows; both results are real.
    const Complex first = holds_first() ? out[0] : Complex{};
    if (holds_last()) out[own_.count - 1] = 0;
    untangle(Direction::forward, out, out);
    if (holds_first()) out[0] = first.real() + first.imag();
    if (holds_last()) out[own_.count - 1] = mirror_.data()->real() - mirror_.data()->imag();
  }

  void inverse(const Complex* in, T* out) override {
    untangle(Direction::backward, in, tangled_.data());
    if (holds_first()) {
      const T first = in->real(), last = mirror_.data()[own_.count - 1].real();
      *tangled_.data() = {(first + last) / 2, (first - last) / 2};
    }
    complex_->inverse(tangled_.data(), pairing_ ? pairs_.data() : reinterpret_cast<Complex*>(out));
    if (pairing_) pairing_->back(pairs_.data(), out);
  }

  void rehearse() override {
    if (pairing_) pairing_->rehearse();
    mirror_route_.rehearse();
    complex_->rehearse();
  }

 private:
  bool holds_first() const { return own_.count != 0 && own_.first == 0; }
  bool holds_last() const { return own_.count != 0 && own_.first + own_.count > half_; }
  const Complex* pairs(const T* in) const {
    return pairing_ ? pairs_.data() : reinterpret_cast<const Complex*>(in);
  }

  void untangle(Direction direction, const Complex* in, Complex* out) const {
    mirror_route_.there(in, mirror_.data());
    twiddles_.for_each_piece(direction, facing<double>(direction, {0, -0.5}),
                             [&](std::size_t at, std::size_t count, Rotation<T> rotation) {
                               kernels_.untangle(out + at, in + at,
                                                 mirror_.data() + own_.count - at - count, count,
                                                 rotation);
                             });
  }

  const FftKernels<T>& kernels_ = FftKernels<T>::best();
  std::size_t half_;
  Stretch own_;                   ///< of the spectrum
  std::optional<Route> pairing_;  ///< if some pair lies on two ranks
  Route mirror_route_;
  Buffer<Complex> pairs_, mirror_, tangled_;
  Ramp<T> twiddles_;
  std::unique_ptr<Method<T>> complex_;
};

/// An odd length, as complex numbers. The real part of an inverse is that of the inverse of the
/// lower half of its spectrum, doubled.
template <class T>
class Widened final : public RealMethod<T> {
 public:
  using Complex = std::complex<T>;

  Widened(const Task& task, const FftChoice& choice)
      : Widened{task, choice, Layout::even(task.signal.total(), task.ranks.size)} {}

  void forward(const T* in, Complex* out) override {
    std::copy_n(in, block_, work_.data());
    complex_->forward(work_.data(), work_.data());
    if (holds_first_) work_.data()->imag(0);
    lower_half_.there(work_.data(), out);
  }

  void inverse(const Complex* in, T* out) override {
    std::fill_n(work_.data(), work_.size(), Complex{});
    lower_half_.back(in, work_.data());
    if (holds_first_) *work_.data() = work_.data()->real() / 2;
    complex_->inverse(work_.data(), work_.data());
    std::transform(work_.data(), work_.data() + block_, out,
                   [](Complex x) { return 2 * x.real(); });
  }

  void rehearse() override {
    lower_half_.rehearse();
    complex_->rehearse();
  }

 private:
  Widened(const Task& task, const FftChoice& choice, const Layout& whole_spectrum)
      : block_{task.signal.count(task.ranks.me)},
        holds_first_{task.ranks.me == 0},
        work_{std::max(block_, whole_spectrum.count(task.ranks.me))},
        lower_half_{task.ranks, sizeof(Complex), whole_spectrum, *task.spectrum},
        complex_{
            Methods<T>::make({task.ranks, task.signal, whole_spectrum, task.planning}, choice)} {}

  std::size_t block_;
  bool holds_first_;
  Buffer<Complex> work_;
  Route lower_half_;
  std::unique_ptr<Method<T>> complex_;
};

}  // namespace

template <class T>
std::unique_ptr<RealMethod<T>> RealMethod<T>::make(const Task& task, const FftChoice& choice) {
  if (task.signal.total() % 2 == 0) return std::make_unique<InPairs<T>>(task, choice);
  return std::make_unique<Widened<T>>(task, choice);
}

template class RealMethod<float>;
template class RealMethod<double>;

}  // namespace xorcube::signal
