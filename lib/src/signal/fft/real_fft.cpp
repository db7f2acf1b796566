#include <fmt/format.h>

#include <xorcube/fft.hpp>
#include <xorcube/together.hpp>

#include "signal/fft/agreement.hpp"
#include "signal/fft/real_method.hpp"

namespace xorcube {

using namespace signal;

template <FftPrecision T>
struct RealFft<T>::State {
  State(const Cube& ranks, std::size_t own, std::optional<std::size_t> own_spectrum,
        const FftOptions& options)
      : cube{shared(ranks)}, block{own} {
    const Layout blocks = layout_of_blocks(cube, block);
    size = blocks.total();
    const std::size_t half = size / 2 + 1;
    const Layout spectrum = layout_of_blocks(
        cube, own_spectrum.value_or(Layout::even(half, cube.size()).count(cube.rank())));
    const FftChoice choice =
        agree_on_choice(cube, {RealMethod<T>::complex_length(size), sizeof(Complex)}, options);
    if (spectrum.total() != half) {
      throw Error{fmt::format("fft: {} real numbers have {} frequencies, but the spectrum has {}",
                              size, half, spectrum.total())};
    }
    frequencies = {spectrum.begin(cube.rank()), spectrum.count(cube.rank())};
    algorithm = name_of(choice.method);
    fail_together(cube, [&] {
      method = RealMethod<T>::make({Ranks{cube}, blocks, spectrum, options.planning}, choice);
    });
    method->rehearse();
    start(Direction::forward, block, frequencies.count);
  }

  void start(Direction direction, std::size_t signal, std::size_t spectrum) {
    agree_to_run(cube, direction, check_lengths(signal, block, spectrum, frequencies.count));
  }

  Cube cube;
  std::size_t block;
  std::uint64_t size;
  Stretch frequencies;
  std::string_view algorithm;
  std::unique_ptr<RealMethod<T>> method;
};

template <FftPrecision T>
RealFft<T>::RealFft(Cube& cube, std::size_t block, const FftOptions& options)
    : state_{std::make_unique<State>(cube, block, std::nullopt, options)} {}

template <FftPrecision T>
RealFft<T>::RealFft(Cube& cube, std::size_t block, std::size_t spectrum_block,
                    const FftOptions& options)
    : state_{std::make_unique<State>(cube, block, spectrum_block, options)} {}

template <FftPrecision T>
RealFft<T>::RealFft(RealFft&& other) noexcept = default;
template <FftPrecision T>
RealFft<T>& RealFft<T>::operator=(RealFft&& other) noexcept = default;
template <FftPrecision T>
RealFft<T>::~RealFft() = default;

template <FftPrecision T>
void RealFft<T>::forward(std::span<const T> signal, std::span<Complex> spectrum) {
  state_->start(Direction::forward, signal.size(), spectrum.size());
  state_->method->forward(signal.data(), spectrum.data());
}

template <FftPrecision T>
void RealFft<T>::inverse(std::span<const Complex> spectrum, std::span<T> signal) {
  state_->start(Direction::backward, signal.size(), spectrum.size());
  state_->method->inverse(spectrum.data(), signal.data());
}

template <FftPrecision T>
std::uint64_t RealFft<T>::size() const {
  return state_->size;
}

template <FftPrecision T>
std::size_t RealFft<T>::spectrum_block() const {
  return state_->frequencies.count;
}

template <FftPrecision T>
std::uint64_t RealFft<T>::frequency(std::size_t index) const {
  return state_->frequencies.first + index;
}

template <FftPrecision T>
std::string_view RealFft<T>::algorithm() const {
  return state_->algorithm;
}

template class RealFft<float>;
template class RealFft<double>;

}  // namespace xorcube
