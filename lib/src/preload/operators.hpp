// MPI's operators as xorcube's combiners.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include <xorcube/detail/combiner.hpp>

#include "runtime/scratch.hpp"

namespace xorcube::preload {

/// The first seven are those of detail::Builtin.
enum class Operator : std::uint8_t {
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
  users,
  invalid,
};

inline Operator classify(MPI_Op op) {
  if (op == MPI_SUM) return Operator::sum;
  if (op == MPI_MAX) return Operator::max;
  if (op == MPI_MIN) return Operator::min;
  if (op == MPI_PROD) return Operator::product;
  if (op == MPI_LAND) return Operator::logical_and;
  if (op == MPI_LOR) return Operator::logical_or;
  if (op == MPI_LXOR) return Operator::logical_xor;
  if (op == MPI_BAND) return Operator::bit_and;
  if (op == MPI_BOR) return Operator::bit_or;
  if (op == MPI_BXOR) return Operator::bit_xor;
  if (op == MPI_MINLOC) return Operator::min_location;
  if (op == MPI_MAXLOC) return Operator::max_location;
  const bool is_for_windows = op == MPI_REPLACE || op == MPI_NO_OP;
  return op == MPI_OP_NULL || op == MPI_Op{} || is_for_windows ? Operator::invalid
                                                               : Operator::users;
}

/// How an operator combines the elements of a type.
struct Method {
  /// Without an `op` of its own, it takes a LibraryOperator.
  detail::Combiner combiner;
  /// Each element is combined as this many, as in a sum of complex numbers. 0 if it cannot be.
  std::size_t parts = 0;
  std::size_t part_size = 0;
};

/// Indexed by Operator. They are worked out once for each type, since that would show in a call.
using Methods = std::array<Method, static_cast<std::size_t>(Operator::invalid)>;

/// Predefined operators apply only to the types that the standard names for them.
Methods methods_for(MPI_Datatype type, std::size_t size, bool is_dense);

/// An operator that only the MPI library can apply, through MPI_Reduce_local.
struct LibraryOperator {
  static void apply(const void* self, void* out, const void* left, const void* right,
                    std::size_t count);

  MPI_Op op;
  MPI_Datatype type;
  std::size_t element_size;
  Scratch* spare;
};

}  // namespace xorcube::preload
