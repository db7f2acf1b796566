// Complex numbers as they lie in memory, a vector or one at a time, behind one interface.
// Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_SIGNAL_COMPLEX_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_SIGNAL_COMPLEX_VECTOR_INL
#undef XORCUBE_SIGNAL_COMPLEX_VECTOR_INL
#else
#define XORCUBE_SIGNAL_COMPLEX_VECTOR_INL
#endif

#include <array>
#include <complex>

#include "kernels/lane_cube-inl.hpp"
#include "signal/fft/grid.hpp"

#define XORCUBE_INLINE_LAMBDA __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace xorcube::signal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Unlike std::complex, it multiplies without a call to sort out infinities.
template <class T>
struct Single {
  using Complex = std::complex<T>;
  static constexpr std::size_t size = 1;

  static HWY_INLINE Single load(const Complex* from) { return {from->real(), from->imag()}; }
  HWY_INLINE void store(Complex* to) const { *to = {real, imag}; }
  /// Past the cache where that is possible, to an aligned address.
  HWY_INLINE void stream(Complex* to) const { store(to); }

  /// this + weight · other
  HWY_INLINE Single plus(T weight, Single other) const {
    return {real + weight * other.real, imag + weight * other.imag};
  }
  /// With the other's imaginary part multiplied by `turn`, which is ±1.
  HWY_INLINE Single times(Single other, T turn) const {
    return times({other.real, turn * other.imag});
  }
  HWY_INLINE Single times(Complex factor) const {
    return {real * factor.real() - imag * factor.imag(),
            real * factor.imag() + imag * factor.real()};
  }
  /// Conjugated, and in reverse order.
  HWY_INLINE Single mirrored() const { return {real, -imag}; }

  /// Of a square whose side is `size`.
  static HWY_INLINE void transpose(Grid<Complex> out, Grid<const Complex> in) {
    *out.data = *in.data;
  }

  T real, imag;
};

#if HWY_TARGET == HWY_SCALAR || !HWY_HAVE_FLOAT64

template <class T>
using Vector = Single<T>;

#else

template <class T>
struct Vector {
  using Complex = std::complex<T>;
  using D = kernels::HWY_NAMESPACE::LaneCube<T>;
  static constexpr std::size_t size = hn::MaxLanes(D{}) / 2;

  static HWY_INLINE Vector load(const Complex* from) {
    return {hn::LoadU(D{}, reinterpret_cast<const T*>(from))};
  }
  HWY_INLINE void store(Complex* to) const { hn::StoreU(parts, D{}, reinterpret_cast<T*>(to)); }
  HWY_INLINE void stream(Complex* to) const { hn::Stream(parts, D{}, reinterpret_cast<T*>(to)); }

  HWY_INLINE Vector plus(T weight, Vector other) const {
    return {hn::MulAdd(hn::Set(D{}, weight), other.parts, parts)};
  }
  HWY_INLINE Vector times(Vector other, T turn) const {
    return product(hn::DupEven(other.parts), hn::Mul(hn::DupOdd(other.parts), pairs(-turn, turn)));
  }
  HWY_INLINE Vector times(Complex factor) const {
    return product(hn::Set(D{}, factor.real()), pairs(-factor.imag(), factor.imag()));
  }
  HWY_INLINE Vector mirrored() const {
    return {hn::Mul(hn::Reverse2(D{}, hn::Reverse(D{}, parts)), pairs(1, -1))};
  }

  static HWY_INLINE void transpose(Grid<Complex> out, Grid<const Complex> in) {
    std::array<Vector, size> rows;
    for (std::size_t i = 0; i < size; ++i) rows[i] = load(in.from(i, 0).data);
    if constexpr (sizeof(T) == sizeof(float)) {
      for (std::size_t i = 0; i < size; i += 2) swap_within_halves(rows[i], rows[i + 1]);
    }
    if constexpr (sizeof(parts) == 32) {
      for (std::size_t i = 0; i < size / 2; ++i) swap_halves(rows[i], rows[i + size / 2]);
    }
    for (std::size_t i = 0; i < size; ++i) rows[i].store(out.from(i, 0).data);
  }

  hn::Vec<D> parts;

 private:
  static HWY_INLINE hn::Vec<D> pairs(T real, T imag) {
    return hn::OddEven(hn::Set(D{}, imag), hn::Set(D{}, real));
  }
  HWY_INLINE Vector product(hn::Vec<D> real, hn::Vec<D> signed_imag) const {
    return {hn::MulAdd(parts, real, hn::Mul(hn::Reverse2(D{}, parts), signed_imag))};
  }

  static HWY_INLINE void swap_within_halves(Vector& a, Vector& b) {
    const hn::Repartition<double, D> wide;
    const auto upper = hn::BitCast(wide, a.parts);
    const auto lower = hn::BitCast(wide, b.parts);
    a.parts = hn::BitCast(D{}, hn::InterleaveLower(wide, upper, lower));
    b.parts = hn::BitCast(D{}, hn::InterleaveUpper(wide, upper, lower));
  }
  static HWY_INLINE void swap_halves(Vector& a, Vector& b) {
    const auto upper = a.parts;
    a.parts = hn::ConcatLowerLower(D{}, b.parts, upper);
    b.parts = hn::ConcatUpperUpper(D{}, b.parts, upper);
  }
};

#endif

/// Calls `step(V{}, i)` for whole vectors from 0 on, and then for the single numbers left.
template <class T, class Step>
HWY_INLINE void in_vectors(std::size_t count, Step step) {
  std::size_t i = 0;
  for (; i + Vector<T>::size <= count; i += Vector<T>::size) step(Vector<T>{}, i);
  for (; i < count; ++i) step(Single<T>{}, i);
}

}  // namespace xorcube::signal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
