// Facts about each operation that hold for all of its algorithms.
#pragma once

#include <string_view>

#include <xorcube/detail/call.hpp>

namespace xorcube {

using detail::Freedom;
using detail::Operation;

/// How much of the call's data one buffer of a rank holds.
enum class Extent : std::uint8_t {
  vector,
  vector_on_root,
  own_block,
  all_blocks,
  all_blocks_on_root,
  any,  ///< each rank has its own length
};

struct OperationTraits {
  std::string_view name;
  Extent input;
  Extent output;
  bool rooted = false;

  /// Element i of the result depends only on the ranks' elements i, so the call can run in tiles.
  bool elementwise() const { return input == Extent::vector; }
};

constexpr OperationTraits traits_of(Operation operation) {
  using enum Extent;
  switch (operation) {
    case Operation::barrier: return {"barrier", vector, vector};
    case Operation::exchange: return {"exchange", any, any};
    case Operation::shift: return {"shift", vector, vector};
    case Operation::broadcast: return {"broadcast", vector, vector, true};
    case Operation::reduce: return {"reduce", vector, vector_on_root, true};
    case Operation::allreduce: return {"allreduce", vector, vector};
    case Operation::scan: return {"scan", vector, vector};
    case Operation::exscan: return {"exscan", vector, vector};
    case Operation::reduce_scatter: return {"reduce_scatter", all_blocks, own_block};
    case Operation::allgather: return {"allgather", own_block, all_blocks};
    case Operation::gather: return {"gather", own_block, all_blocks_on_root, true};
    case Operation::scatter: return {"scatter", all_blocks_on_root, own_block, true};
    case Operation::alltoall: return {"alltoall", all_blocks, all_blocks};
    case Operation::alltoallv: return {"alltoallv", any, any};
    default: return {"transfer", any, any};
  }
}

constexpr std::string_view name_of(Operation operation) { return traits_of(operation).name; }

}  // namespace xorcube
