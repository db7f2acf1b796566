#include <xorcube/fft.hpp>

#include <algorithm>

#include <xorcube/together.hpp>

#include "signal/fft/agreement.hpp"

namespace xorcube {

using namespace signal;

namespace {

template <class T>
struct Planned {
  Planned(Cube& cube, std::size_t block, FftOrder order, const FftOptions& options) {
    const bool scrambled = order == FftOrder::scrambled;
    const Layout blocks = layout_of_blocks(cube, block);
    size = blocks.total();
    const FftChoice choice =
        agree_on_choice(cube, {size, sizeof(std::complex<T>), scrambled}, options);
    algorithm = name_of(choice.method);
    fail_together(cube, [&] {
      const auto spectrum = scrambled ? std::nullopt : std::optional{blocks};
      method = Methods<T>::make({Ranks{cube}, blocks, spectrum, options.planning}, choice);
    });
    frequencies =
        scrambled ? method->scrambled() : Frequencies{blocks.begin(cube.rank()), {block, 1}};
  }

  std::uint64_t size;
  std::string_view algorithm;
  std::unique_ptr<Method<T>> method;
  Frequencies frequencies;
};

}  // namespace

template <FftPrecision T>
struct Fft<T>::State {
  State(const Cube& ranks, std::size_t own, FftOrder order, const FftOptions& options)
      : cube{shared(ranks)}, block{own}, plan{cube, block, order, options} {}

  void start(Direction direction, std::size_t signal, std::size_t spectrum,
             const array::Fault& other_fault = {}) {
    const array::Fault fault = check_lengths(signal, block, spectrum, plan.frequencies.count());
    agree_to_run(cube, direction, fault ? fault : other_fault);
  }

  Cube cube;
  std::size_t block;
  Planned<T> plan;
  /// For a real signal, where the spectrum's block is too short to hold it as complex numbers.
  Buffer<Complex> widened;
};

template <FftPrecision T>
Fft<T>::Fft(Cube& cube, std::size_t block, const FftOptions& options)
    : Fft{cube, block, FftOrder::natural, options} {}

template <FftPrecision T>
Fft<T>::Fft(Cube& cube, std::size_t block, FftOrder order, const FftOptions& options)
    : state_{std::make_unique<State>(cube, block, order, options)} {
  fail_together(cube, [&] {
    if (spectrum_block() < block) state_->widened = Buffer<Complex>{block};
  });
  state_->plan.method->rehearse();
  agree_to_run(cube, Direction::forward, {});
}

template <FftPrecision T>
Fft<T>::Fft(Fft&& other) noexcept = default;
template <FftPrecision T>
Fft<T>& Fft<T>::operator=(Fft&& other) noexcept = default;
template <FftPrecision T>
Fft<T>::~Fft() = default;

template <FftPrecision T>
void Fft<T>::forward(std::span<const Complex> signal, std::span<Complex> spectrum) {
  state_->start(Direction::forward, signal.size(), spectrum.size());
  state_->plan.method->forward(signal.data(), spectrum.data());
}

template <FftPrecision T>
void Fft<T>::forward(std::span<const T> signal, std::span<Complex> spectrum) {
  const bool overlap = array::overlap(detail::input_block(signal), detail::output_block(spectrum));
  state_->start(Direction::forward, signal.size(), spectrum.size(),
                overlap ? array::Fault{"the spectrum overlaps the real signal"} : std::nullopt);
  Complex* const widened =
      spectrum.size() < signal.size() ? state_->widened.data() : spectrum.data();
  std::ranges::copy(signal, widened);
  state_->plan.method->forward(widened, spectrum.data());
}

template <FftPrecision T>
void Fft<T>::inverse(std::span<const Complex> spectrum, std::span<Complex> signal) {
  state_->start(Direction::backward, signal.size(), spectrum.size());
  state_->plan.method->inverse(spectrum.data(), signal.data());
}

template <FftPrecision T>
std::uint64_t Fft<T>::size() const {
  return state_->plan.size;
}

template <FftPrecision T>
std::size_t Fft<T>::spectrum_block() const {
  return state_->plan.frequencies.count();
}

template <FftPrecision T>
std::uint64_t Fft<T>::frequency(std::size_t index) const {
  return state_->plan.frequencies[index];
}

template <FftPrecision T>
std::string_view Fft<T>::algorithm() const {
  return state_->plan.algorithm;
}

template <FftPrecision T>
void detail::transform_once(Cube& cube, Direction direction, std::span<const std::complex<T>> in,
                            std::span<std::complex<T>> out, Options options) {
  // The lengths alone matter, since the ranges may overlap.
  agree_to_run(cube, direction,
               array::check_blocks({out.data(), in.size(), sizeof in[0]}, output_block(out)));
  const Planned<T> plan{cube, in.size(), FftOrder::natural, {.algorithm = options.algorithm}};
  direction == Direction::forward ? plan.method->forward(in.data(), out.data())
                                  : plan.method->inverse(in.data(), out.data());
}

template class Fft<float>;
template class Fft<double>;
template void detail::transform_once(Cube&, Direction, std::span<const std::complex<float>>,
                                     std::span<std::complex<float>>, Options);
template void detail::transform_once(Cube&, Direction, std::span<const std::complex<double>>,
                                     std::span<std::complex<double>>, Options);

}  // namespace xorcube
