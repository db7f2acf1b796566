// Packed data meets other ranks' plain bytes. That is sound because MPI_Pack adds nothing to them
// where all ranks have one data representation, as xorcube requires anyway.
#include "preload/packed_buffer.hpp"

#include "transport/communicator.hpp"

namespace xorcube::preload {

void pack(const Elements& from, std::byte* to) {
  const std::size_t bytes = from.block_bytes();
  for (std::size_t index = 0; index < from.blocks; ++index) {
    int position = 0;
    check_mpi(
        PMPI_Pack(from.block(index).address, static_cast<int>(from.count), from.type.handle,
                  to + index * bytes, static_cast<int>(bytes), &position, quiet_communicator()),
        "MPI_Pack");
  }
}

void unpack(const std::byte* from, const Elements& to) {
  const std::size_t bytes = to.block_bytes();
  for (std::size_t index = 0; index < to.blocks; ++index) {
    int position = 0;
    check_mpi(PMPI_Unpack(from + index * bytes, static_cast<int>(bytes), &position,
                          to.block(index).address, static_cast<int>(to.count), to.type.handle,
                          quiet_communicator()),
              "MPI_Unpack");
  }
}

}  // namespace xorcube::preload
