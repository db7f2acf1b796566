#include "signal/local_fft.hpp"

#include <xorcube/error.hpp>

#ifdef XORCUBE_HAS_FFTW
#include <fftw3.h>

#include <mutex>
#include <vector>
#endif

namespace xorcube::signal {

#ifdef XORCUBE_HAS_FFTW

namespace {

template <class T>
struct Fftw;

template <>
struct Fftw<float> {
  using Plan = fftwf_plan;
  using Number = fftwf_complex;
  static constexpr auto plan = fftwf_plan_guru64_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Plan = fftw_plan;
  using Number = fftw_complex;
  static constexpr auto plan = fftw_plan_guru64_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

/// Of FFTW's calls, only those that run a plan may overlap.
std::mutex planner_lock;

fftw_iodim64 to_dimension(Axis axis) {
  return {static_cast<std::ptrdiff_t>(axis.length), static_cast<std::ptrdiff_t>(axis.in_stride),
          static_cast<std::ptrdiff_t>(axis.out_stride)};
}

/// FFTW takes its input as writable, though these plans leave it alone.
template <class T>
auto* to_fftw(const std::complex<T>* numbers) {
  return reinterpret_cast<typename Fftw<T>::Number*>(const_cast<std::complex<T>*>(numbers));
}

}  // namespace

bool has_fftw() { return true; }
void require_fftw() {}

template <class T>
LocalFft<T>::LocalFft(std::initializer_list<Axis> axes, Axis batch, Complex* in, Complex* out,
                      Direction direction, Planning planning) {
  std::vector<fftw_iodim64> dimensions;
  for (const Axis axis : axes) dimensions.push_back(to_dimension(axis));
  const fftw_iodim64 repeats = to_dimension(batch);

  const std::scoped_lock lock{planner_lock};
  plan_.reset(Fftw<T>::plan(static_cast<int>(dimensions.size()), dimensions.data(), 1, &repeats,
                            to_fftw(in), to_fftw(out),
                            direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD,
                            planning == Planning::measure ? FFTW_MEASURE : FFTW_ESTIMATE));
  if (!plan_) throw Error{"FFTW could not plan a local transform"};
}

template <class T>
void LocalFft<T>::operator()(const Complex* in, Complex* out) const {
  Fftw<T>::execute(static_cast<typename Fftw<T>::Plan>(plan_.get()), to_fftw(in), to_fftw(out));
}

template <class T>
void LocalFft<T>::Destroy::operator()(void* plan) const {
  const std::scoped_lock lock{planner_lock};
  Fftw<T>::destroy(static_cast<typename Fftw<T>::Plan>(plan));
}

#else

bool has_fftw() { return false; }

void require_fftw() {
  throw Error{
      "xorcube was built without FFTW, which Fourier transforms need; install it in single and "
      "double precision (libfftw3-dev in Debian) and build again"};
}

template <class T>
LocalFft<T>::LocalFft(std::initializer_list<Axis> /*axes*/, Axis /*batch*/, Complex* /*in*/,
                      Complex* /*out*/, Direction /*direction*/, Planning /*planning*/) {
  require_fftw();
}

template <class T>
void LocalFft<T>::operator()(const Complex* /*in*/, Complex* /*out*/) const {
  require_fftw();
}

template <class T>
void LocalFft<T>::Destroy::operator()(void* /*plan*/) const {}

#endif

template class LocalFft<float>;
template class LocalFft<double>;

}  // namespace xorcube::signal
