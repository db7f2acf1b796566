#include "signal/fft/method.hpp"

namespace xorcube::signal {

template <class T>
auto Methods<T>::make(const Task& task, const FftChoice& choice) -> Pointer {
  if (choice.length != task.signal.total()) return bluestein(task, choice);
  if (choice.method == FftMethod::butterflies) return butterflies(task, choice.shape);
  return choice.method == FftMethod::transpose ? transpose(task, choice.shape) : gather(task);
}

template auto Methods<float>::make(const Task&, const FftChoice&) -> Pointer;
template auto Methods<double>::make(const Task&, const FftChoice&) -> Pointer;

}  // namespace xorcube::signal
