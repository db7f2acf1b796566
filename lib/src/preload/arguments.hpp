// Which buffer arguments the MPI library would refuse.
#pragma once

#include <limits>
#include <optional>

#include "preload/calls.hpp"
#include "preload/packed_buffer.hpp"
#include "preload/startup.hpp"

namespace xorcube::preload {

/// Nothing if the count or the datatype is invalid.
inline std::optional<Elements> elements_of(const Data& data) {
  const Datatype* const type = data.count >= 0 ? find_datatype(data.type) : nullptr;
  if (type == nullptr) return std::nullopt;
  return Elements{const_cast<void*>(data.address), static_cast<std::size_t>(data.count), *type};
}

/// MPI_Pack counts bytes in an int.
inline bool is_too_long_to_pack(const Elements& elements) {
  std::size_t bytes = 0;
  return __builtin_mul_overflow(elements.count, elements.type.size, &bytes) ||
         bytes > std::numeric_limits<int>::max();
}

/// A null address is MPI_BOTTOM, which needs a type of absolute addresses.
inline bool has_bad_address(const Elements& elements) {
  return elements.address == MPI_IN_PLACE ||
         (elements.address == nullptr && (elements.type.is_packed || elements.type.is_dense));
}

/// The standard forbids one buffer as both input and output. Where the library lets that pass, a
/// program may do it on only some ranks, so those must take the call like the others.
inline bool refuses_aliasing([[maybe_unused]] Operation operation,
                             [[maybe_unused]] std::size_t count) {
  if (!library_checks_arguments) return false;
#ifdef OPEN_MPI
  return operation == Operation::reduce || (operation == Operation::allreduce && count > 1);
#else
  return true;
#endif
}

}  // namespace xorcube::preload
