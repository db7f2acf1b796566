// One FFTW transform on rank 0, for arrays so short that sharing the work would cost more.
//
// Any length and any p. A gather and a scatter.
#include <algorithm>
#include <cstdint>

#include "array/fault.hpp"
#include "signal/fft/kernels.hpp"
#include "signal/fft/method.hpp"
#include "signal/fft/roots.hpp"
#include "signal/local_fft.hpp"

namespace xorcube::signal {
namespace {

template <class T>
class Gather final : public Method<T> {
 public:
  using Complex = std::complex<T>;

  explicit Gather(const Task& task)
      : length_{task.ranks.me == 0 ? task.signal.total() : 0},
        operand_{length_},
        result_{length_},
        signal_{route_to_rank_0(task, task.signal)},
        spectrum_{task.spectrum ? route_to_rank_0(task, *task.spectrum) : std::nullopt} {
    if (length_ == 0) return;
    forward_ = {{{length_}},        {},           operand_.data(), result_.data(),
                Direction::forward, task.planning};
    backward_ = {{{length_}},         {},           operand_.data(), result_.data(),
                 Direction::backward, task.planning};
  }

  void forward(const Complex* in, Complex* out) override {
    run(Direction::forward, signal_, in, spectrum_, out);
  }
  void inverse(const Complex* in, Complex* out) override {
    run(Direction::backward, spectrum_, in, signal_, out);
  }

  void rehearse() override {
    if (signal_) signal_->rehearse();
    if (spectrum_) spectrum_->rehearse();
  }

  Frequencies scrambled() const override { return {0, {length_, 1}}; }

 private:
  /// Nothing if the array is there already.
  static std::optional<Route> route_to_rank_0(const Task& task, const Layout& blocks) {
    if (blocks.count(0) == blocks.total()) return std::nullopt;
    return Route{task.ranks, sizeof(Complex), blocks, task.ranks.layout_of({1, blocks.total()})};
  }

  static bool suits_fftw(const Complex* data) {
    return reinterpret_cast<std::uintptr_t>(data) % 16 == 0;
  }

  void run(Direction direction, const std::optional<Route>& inward, const Complex* in,
           const std::optional<Route>& outward, Complex* out) {
    const Complex* operand = operand_.data();
    if (inward) {
      inward->there(in, operand_.data());
    } else if (suits_fftw(in) &&
               !array::overlap({in, length_, sizeof *in}, {out, length_, sizeof *in})) {
      operand = in;
    } else {
      std::copy_n(in, length_, operand_.data());
    }

    Complex* const destination = outward ? result_.data() : out;
    if (length_ != 0) {
      Complex* const result = suits_fftw(destination) ? destination : result_.data();
      (direction == Direction::forward ? forward_ : backward_)(operand, result);
      if (direction == Direction::backward) {
        const auto scale = static_cast<T>(scale_of(direction, length_));
        FftKernels<T>::best().rotate(destination, result, length_, {.factor = scale});
      } else if (result != destination) {
        std::copy_n(result, length_, destination);
      }
    }
    if (outward) outward->back(destination, out);
  }

  std::size_t length_;  ///< 0 on the other ranks
  Buffer<Complex> operand_, result_;
  std::optional<Route> signal_, spectrum_;
  LocalFft<T> forward_, backward_;
};

}  // namespace

template <class T>
auto Methods<T>::gather(const Task& task) -> Pointer {
  return std::make_unique<Gather<T>>(task);
}

template auto Methods<float>::gather(const Task&) -> Pointer;
template auto Methods<double>::gather(const Task&) -> Pointer;

}  // namespace xorcube::signal
