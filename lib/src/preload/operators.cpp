#include "preload/operators.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <initializer_list>

#include "transport/communicator.hpp"

namespace xorcube::preload {
namespace {

using detail::Freedom;
using detail::Number;

constexpr unsigned set_of(std::initializer_list<Operator> operators) {
  unsigned set = 0;
  for (const Operator op : operators) set |= 1U << static_cast<int>(op);
  return set;
}

using enum Operator;
constexpr unsigned algebraic = set_of({sum, product});
constexpr unsigned ordering = set_of({Operator::min, Operator::max});
constexpr unsigned bitwise = set_of({bit_and, bit_or, bit_xor});
constexpr unsigned logical = set_of({logical_and, logical_or, logical_xor});

/// What the standard lets the predefined operators do with a type.
struct Arithmetic {
  unsigned operators = 0;
  bool is_exact = false;
  Number number = Number::other;  ///< if it has vector kernels; of a complex number, its parts
  bool is_complex = false;
  std::array<detail::Combiner, 2> extrema = {};  ///< its own loops for the least and the greatest
};

Arithmetic integer(unsigned operators, Number of_one_byte, std::size_t size) {
  if (size > sizeof(std::int64_t)) return {};
  return {operators, true,
          static_cast<Number>(static_cast<int>(of_one_byte) + std::countr_zero(size))};
}

Arithmetic real(std::size_t size) {
  const Number number = size == sizeof(float)    ? Number::f32
                        : size == sizeof(double) ? Number::f64
                                                 : Number::other;
  return {.operators = algebraic | ordering, .number = number};
}

Arithmetic complex(std::size_t size) {
  return {.operators = algebraic, .number = real(size / 2).number, .is_complex = true};
}

Arithmetic long_double() {
  return {.operators = algebraic | ordering,
          .extrema = {detail::combiner_for<long double>(xorcube::min),
                      detail::combiner_for<long double>(xorcube::max)}};
}

/// Without the padding of the C struct, where a program may keep something else.
template <class Value, class Index>
struct [[gnu::packed]] Located {
  Value value;
  Index index;
};

/// The lower index wins a tie. NaN beats every number, as in xorcube's min and max.
template <bool Largest>
struct Locator {
  template <class Pair>
  Pair operator()(const Pair& left, const Pair& right) const {
    const auto beats = [](auto a, auto b) {
      return (Largest ? b < a : a < b) || (std::isnan(a) && !std::isnan(b));
    };
    if (beats(left.value, right.value)) return left;
    return beats(right.value, left.value) || right.index < left.index ? right : left;
  }
};

template <class Value, class Index>
Arithmetic pair(std::size_t size) {
  using Pair = Located<Value, Index>;
  static constexpr auto lowest = exact(Locator<false>{});
  static constexpr auto highest = exact(Locator<true>{});
  if (size != sizeof(Pair)) return {};
  return {.operators = set_of({min_location, max_location}),
          .extrema = {detail::combiner_for<Pair>(lowest), detail::combiner_for<Pair>(highest)}};
}

Arithmetic arithmetic_of(MPI_Datatype type, std::size_t size) {
  const auto is = [type](std::initializer_list<MPI_Datatype> types) {
    return std::ranges::find(types, type) != types.end();
  };
  constexpr unsigned on_integers = algebraic | ordering | bitwise;
  if (is({MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_INT8_T, MPI_INT16_T,
          MPI_INT32_T, MPI_INT64_T})) {
    return integer(on_integers | logical, Number::i8, size);
  }
  if (is({MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
          MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T})) {
    return integer(on_integers | logical, Number::u8, size);
  }
  if (is({MPI_AINT, MPI_OFFSET, MPI_COUNT, MPI_INTEGER})) {
    return integer(on_integers, Number::i8, size);
  }
  if (is({MPI_FLOAT, MPI_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION})) return real(size);
  if (type == MPI_LONG_DOUBLE) return long_double();
  if (is({MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX,
          MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX, MPI_COMPLEX,
          MPI_DOUBLE_COMPLEX})) {
    return complex(size);
  }
  // Open MPI defines these only if it was built with a Fortran compiler.
#ifdef MPI_INTEGER8
  if (is({MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8})) {
    return integer(on_integers, Number::i8, size);
  }
  if (is({MPI_REAL4, MPI_REAL8})) return real(size);
  if (is({MPI_COMPLEX8, MPI_COMPLEX16})) return complex(size);
#endif
  if (is({MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL})) return {.operators = logical, .is_exact = true};
  if (type == MPI_BYTE) return integer(bitwise, Number::u8, size);
  if (type == MPI_FLOAT_INT) return pair<float, int>(size);
  if (type == MPI_DOUBLE_INT) return pair<double, int>(size);
  if (type == MPI_LONG_DOUBLE_INT) return pair<long double, int>(size);
  if (type == MPI_SHORT_INT) return pair<short, int>(size);
  if (type == MPI_LONG_INT) return pair<long, int>(size);
  if (type == MPI_2INT || type == MPI_2INTEGER) return pair<int, int>(size);
  if (type == MPI_2REAL) return pair<float, float>(size);
  if (type == MPI_2DOUBLE_PRECISION) return pair<double, double>(size);
  return {};
}

Method method_for(Operator op, const Arithmetic& arithmetic, std::size_t size) {
  const bool is_least = op == Operator::min || op == min_location;
  const bool selects = is_least || op == Operator::max || op == max_location;
  if (selects && arithmetic.extrema[0].loop != nullptr)
    return {arithmetic.extrema[is_least ? 0 : 1], 1, size};
  const bool has_kernel =
      arithmetic.number != Number::other && op <= bit_xor && (op == sum || !arithmetic.is_complex);
  const Freedom freedom =
      arithmetic.is_exact || (selects && has_kernel) ? Freedom::reorder : Freedom::none;
  if (!has_kernel) return {{LibraryOperator::apply, nullptr, freedom}, 1, size};
  const std::size_t parts = arithmetic.is_complex ? 2 : 1;
  return {{nullptr, nullptr, freedom, static_cast<detail::Builtin>(op), arithmetic.number},
          parts,
          size / parts};
}

}  // namespace

Methods methods_for(MPI_Datatype type, std::size_t size, bool is_dense) {
  const Arithmetic arithmetic = arithmetic_of(type, size);
  Methods methods;
  for (unsigned op = 0; op < methods.size(); ++op) {
    if ((arithmetic.operators >> op & 1U) != 0) {
      methods[op] = method_for(static_cast<Operator>(op), arithmetic, size);
    }
  }
  // A user's operator expects the type's own layout, gaps included, and gaps must not be written.
  if (is_dense) methods[static_cast<int>(users)] = method_for(users, {}, size);
  return methods;
}

// MPI's operators overwrite their right operand, so that is first copied to where the result goes.
void LibraryOperator::apply(const void* self, void* out, const void* left, const void* right,
                            std::size_t count) {
  const auto& [op, type, element_size, spare] = *static_cast<const LibraryOperator*>(self);
  constexpr std::size_t cached_bytes = 8192;
  const std::size_t tile = std::max<std::size_t>(cached_bytes / element_size, 1);
  for (std::size_t first = 0; first < count; first += tile) {
    const std::size_t length = std::min(tile, count - first);
    const std::size_t offset = first * element_size;
    const std::size_t bytes = length * element_size;
    std::byte* const result = static_cast<std::byte*>(out) + offset;
    const void* operand = static_cast<const std::byte*>(left) + offset;
    if (out == left) operand = std::memcpy(spare->reserve(bytes), operand, bytes);
    if (out != right) std::memcpy(result, static_cast<const std::byte*>(right) + offset, bytes);
    check_mpi(PMPI_Reduce_local(operand, result, static_cast<int>(length), type, op),
              "MPI_Reduce_local");
  }
}

}  // namespace xorcube::preload
