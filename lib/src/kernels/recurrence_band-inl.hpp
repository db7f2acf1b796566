// Equal stretches of a first-order recurrence that follow each other, one in each lane of a vector.
// Highway includes this once per target, hence the toggled guard.
#if defined(XORCUBE_KERNELS_RECURRENCE_BAND_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef XORCUBE_KERNELS_RECURRENCE_BAND_INL
#undef XORCUBE_KERNELS_RECURRENCE_BAND_INL
#else
#define XORCUBE_KERNELS_RECURRENCE_BAND_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>

#include "kernels/recurrence.hpp"
#include "kernels/recurrence_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace xorcube::kernels::HWY_NAMESPACE {

template <class T>
using PartOf = decltype(std::real(T{}));

template <class T, class D, bool Constant>
struct Band {
  using V = hn::Vec<D>;
  static constexpr std::size_t lanes = lanes_of<D>;
  static constexpr std::size_t parts = is_complex<T> ? 2 : 1;
  /// The steps that move to or from memory together.
  static constexpr std::size_t stride = std::max<std::size_t>(batch_length<D> / parts, 1);
  using Number = std::array<V, parts>;
  using Numbers = std::array<Number, stride>;

  Steps<T> steps;
  std::size_t length = steps.count / lanes;
  Carry<T> constant = steps.constant.value_or(0);

  static HWY_INLINE Number broadcast(Carry<T> value) {
    Number number;
    number.back() = hn::Set(D{}, std::imag(value));
    number.front() = hn::Set(D{}, std::real(value));
    return number;
  }

  /// From and to one value for each lane.
  static HWY_INLINE Number pack(const Carry<T>* values) {
    if constexpr (parts == 2) {
      return load_complex(parts_of(values), 2);
    } else {
      return {hn::LoadU(D{}, values)};
    }
  }

  static HWY_INLINE void unpack(const Number& number, Carry<T>* values) {
    if constexpr (parts == 2) {
      store_parts({number}, parts_of(values), 2);
    } else {
      hn::StoreU(number[0], D{}, values);
    }
  }

  static HWY_INLINE std::array<hn::TFromD<D>, lanes> unpack(V v) {
    std::array<hn::TFromD<D>, lanes> row;
    hn::StoreU(v, D{}, row.data());
    return row;
  }

  static HWY_INLINE std::array<Carry<T>, lanes> unpack(const Number& number) {
    std::array<Carry<T>, lanes> values;
    unpack(number, values.data());
    return values;
  }

  /// The magnitude or, to spare complex numbers a root, its square.
  static HWY_INLINE V size(const Number& x) {
    return parts == 1 ? hn::Abs(x[0]) : hn::MulAdd(x[0], x[0], hn::Mul(x.back(), x.back()));
  }

  static HWY_INLINE V magnitude_from(V size) { return parts == 1 ? size : hn::Sqrt(size); }

  static HWY_INLINE V largest_part(const Number& x) {
    return parts == 1 ? hn::Abs(x[0]) : hn::Max(hn::Abs(x[0]), hn::Abs(x.back()));
  }

  HWY_INLINE Numbers a(std::size_t i) const {
    if constexpr (Constant) {
      Numbers repeated;
      for (Number& step : repeated) step = broadcast(constant);
      return repeated;
    } else {
      return load(steps.a, i);
    }
  }

  HWY_INLINE Numbers b(std::size_t i) const { return load(steps.b, i); }

  HWY_INLINE void store(const Numbers& numbers, T* array, std::size_t i) const {
    prefetch(array, i);
    store_parts(numbers, parts_of(array + i), length * parts);
  }

 private:
  template <class U>
  static HWY_INLINE auto* parts_of(U* numbers) {
    using Part = std::conditional_t<std::is_const_v<U>, const PartOf<U>, PartOf<U>>;
    return reinterpret_cast<Part*>(numbers);
  }

  /// Each batch asks ahead for one lane, which covers them all in the course of a cache line. What
  /// so many streams fetched further ahead would crowd the first cache.
  HWY_INLINE void prefetch(const T* array, std::size_t i) const {
    constexpr std::size_t distance = 512;
    if constexpr (lanes > 1) {
      const T* first = array + i + i / stride % std::min<std::size_t>(lanes, 4) * length;
      for (std::size_t lane = 0; lane < lanes; lane += 4) {
        const auto address = reinterpret_cast<std::uintptr_t>(first + lane * length);
        __builtin_prefetch(std::bit_cast<const void*>(address + distance));
      }
    }
  }

  HWY_INLINE Numbers load(const T* array, std::size_t i) const {
    prefetch(array, i);
    if constexpr (parts == 2) {
      return {load_complex(parts_of(array + i), 2 * length)};
    } else {
      const Batch<D> batch = load_batch(D{}, array + i, length);
      Numbers numbers;
      for (std::size_t k = 0; k < stride; ++k) numbers[k][0] = batch[k];
      return numbers;
    }
  }

  /// A batch holds both parts, unless there is only one lane.
  template <class Part>
  static HWY_INLINE Number load_complex(const Part* from, std::size_t spacing) {
    return {load_batch(D{}, from, spacing).front(),
            load_batch(D{}, from + 2 - batch_length<D>, spacing).back()};
  }

  template <class Part>
  static HWY_INLINE void store_parts(const Numbers& numbers, Part* to, std::size_t spacing) {
    for (std::size_t n = 0; n < stride * parts; n += batch_length<D>) {
      Batch<D> batch;
      for (std::size_t k = n; k < n + batch.size(); ++k) {
        batch[k - n] = numbers[k / parts][k % parts];
      }
      store_batch(batch, D{}, to + n, spacing);
    }
  }
};

}  // namespace xorcube::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
