#include "signal/fft/method.hpp"

#include "signal/fft/kernels.hpp"

namespace xorcube::signal {

template <class T>
void Method<T>::convolve(Complex* data, const Complex* filter, Direction direction) {
  forward(data, data);
  FftKernels<T>::best().rotate(data, data, scrambled().count(), {1, filter, direction});
  inverse(data, data);
}

Layout convolved_layout(Ranks ranks, const FftChoice& choice, std::uint64_t length) {
  if (choice.method != FftMethod::transpose) return Layout::even(choice.length, ranks.size);
  return ranks.layout_of(
      {ceil_div<std::size_t>(length, choice.shape.columns), choice.shape.columns});
}

template <class T>
auto Methods<T>::make(const Task& task, const FftChoice& choice) -> Pointer {
  if (choice.length != task.signal.total()) return bluestein(task, choice);
  if (choice.method == FftMethod::butterflies) return butterflies(task, choice.shape);
  return choice.method == FftMethod::transpose ? transpose(task, choice.shape) : gather(task);
}

template class Method<float>;
template class Method<double>;
template auto Methods<float>::make(const Task&, const FftChoice&) -> Pointer;
template auto Methods<double>::make(const Task&, const FftChoice&) -> Pointer;

}  // namespace xorcube::signal
