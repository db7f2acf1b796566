// An operator with its type erased per block: the loop is compiled where the type is known.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include <xorcube/detail/api.hpp>
#include <xorcube/detail/operator_traits.hpp>

namespace xorcube::detail {

/// How far an algorithm may depart from the one expression tree without changing any bit.
enum class Freedom : std::uint8_t { none, rebracket, reorder };

/// A message in shared memory is aligned no further than this.
inline constexpr std::size_t guaranteed_alignment = 16;

/// out[i] = op(left[i], right[i]). `out` may be either operand.
using CombineLoop = void (*)(const void* op, void* out, const void* left, const void* right,
                             std::size_t count);

struct Combiner {
  CombineLoop loop = nullptr;  // null where `builtin` and `number` name a vector kernel
  const void* op = nullptr;
  Freedom freedom = Freedom::reorder;
  Builtin builtin = Builtin::other;
  Number number = Number::other;
};

/// Reads the T at `address`, which need not be aligned; T need not have a default constructor.
template <class T>
T load(const void* address) {
  alignas(T) std::array<std::byte, sizeof(T)> bytes;
  std::memcpy(bytes.data(), address, sizeof(T));
  return *std::launder(reinterpret_cast<const T*>(bytes.data()));
}

template <class T, class Op>
void combine_loop(const void* op, void* out, const void* left, const void* right,
                  std::size_t count) {
  const Op& combine = *static_cast<const Op*>(op);
  if constexpr (alignof(T) <= guaranteed_alignment) {
    // Compilers make vector code of typed accesses to a struct, but not of copies of its bytes.
    const auto* a = static_cast<const T*>(left);
    const auto* b = static_cast<const T*>(right);
#if !defined(__clang__)
#pragma GCC ivdep  // the ranges coincide or are disjoint, so no iteration feeds another
#endif
    for (std::size_t i = 0; i < count; ++i) {
      T result = static_cast<T>(combine(a[i], b[i]));
      ::new (static_cast<void*>(static_cast<T*>(out) + i)) T(result);
    }
  } else {
    for (std::size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
      const T a = load<T>(static_cast<const std::byte*>(left) + at);
      const T b = load<T>(static_cast<const std::byte*>(right) + at);
      const T result = static_cast<T>(combine(a, b));
      std::memcpy(static_cast<std::byte*>(out) + at, std::addressof(result), sizeof(T));
    }
  }
}

/// The result refers to `op`.
template <class T, class Op>
Combiner combiner_for(const Op& op) {
  using Traits = OperatorTraits<Op, T>;
  constexpr Freedom freedom = !Traits::exact        ? Freedom::none
                              : Traits::commutative ? Freedom::reorder
                                                    : Freedom::rebracket;
  if constexpr (has_kernel<Op, T>) {
    return {nullptr, nullptr, freedom, Traits::builtin, number_of<T>};
  } else {
    return {&combine_loop<T, Op>, std::addressof(op), freedom, Traits::builtin, number_of<T>};
  }
}

}  // namespace xorcube::detail
