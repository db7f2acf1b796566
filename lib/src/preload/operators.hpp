// MPI's operators as xorcube's combiners.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include <xorcube/detail/combiner.hpp>

#include "runtime/scratch.hpp"

namespace xorcube::preload {

/// MPI's predefined operators. The first seven are those of detail::Builtin.
enum class Predefined : std::uint8_t {
  sum,
  product,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  logical_or,
  logical_xor,
  min_location,
  max_location,
  none,  ///< a user's operator
  invalid,
};

inline Predefined classify(MPI_Op op) {
  if (op == MPI_SUM) return Predefined::sum;
  if (op == MPI_MAX) return Predefined::max;
  if (op == MPI_MIN) return Predefined::min;
  if (op == MPI_PROD) return Predefined::product;
  if (op == MPI_LAND) return Predefined::logical_and;
  if (op == MPI_LOR) return Predefined::logical_or;
  if (op == MPI_LXOR) return Predefined::logical_xor;
  if (op == MPI_BAND) return Predefined::bit_and;
  if (op == MPI_BOR) return Predefined::bit_or;
  if (op == MPI_BXOR) return Predefined::bit_xor;
  if (op == MPI_MINLOC) return Predefined::min_location;
  if (op == MPI_MAXLOC) return Predefined::max_location;
  const bool is_for_windows = op == MPI_REPLACE || op == MPI_NO_OP;
  return op == MPI_OP_NULL || op == MPI_Op{} || is_for_windows ? Predefined::invalid
                                                               : Predefined::none;
}

/// What the standard lets the predefined operators do with a type.
struct Arithmetic {
  bool allows(Predefined op) const { return (operators >> static_cast<int>(op) & 1U) != 0; }

  unsigned operators = 0;
  bool is_exact = false;
  detail::Number number =
      detail::Number::other;  ///< if it has vector kernels; of a complex, its parts
  bool is_complex = false;
  std::array<detail::Combiner, 2> locators = {};  ///< MINLOC and MAXLOC, on packed pairs
};

/// Allows nothing unless `type` is one that the standard names for reductions.
Arithmetic arithmetic_of(MPI_Datatype type, std::size_t size);

/// An operator that only the MPI library can apply, through MPI_Reduce_local.
struct LibraryOperator {
  /// The result refers to this object.
  detail::Combiner combiner(detail::Freedom freedom) const { return {apply, this, freedom}; }

  static void apply(const void* self, void* out, const void* left, const void* right,
                    std::size_t count);

  MPI_Op op;
  MPI_Datatype type;
  std::size_t element_size;
  Scratch* spare;
};

}  // namespace xorcube::preload
