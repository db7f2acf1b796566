// A collective call with its types erased: all that the compiled library needs to run it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string_view>

#include <xorcube/arguments.hpp>
#include <xorcube/detail/combiner.hpp>
#include <xorcube/elements.hpp>

namespace xorcube::detail {

enum class Operation : std::uint8_t {
  barrier,
  exchange,
  shift,
  broadcast,
  reduce,
  allreduce,
  scan,
  exscan,
  reduce_scatter,
  allgather,
  gather,
  scatter,
  alltoall,
  alltoallv,
  transfer,
};

/// The lists that describe a call whose ranks hold different amounts.
struct Uneven {
  Counts counts;  // of every rank; in alltoallv, what this rank sends to each
  Counts receive_counts;
  Messages sends;
  Messages receives;
};

struct Call {
  Operation operation;
  std::size_t element_size;
  const void* input;
  std::size_t input_count;
  void* output;
  std::size_t output_count;
  std::string_view algorithm;
  std::int64_t argument = 0;  // the root, the distance of a shift or the dimension of an exchange
  Combiner combiner = {};
  const void* init = nullptr;
  const Uneven* uneven = nullptr;

  Call& at(std::int64_t value) {
    argument = value;
    return *this;
  }
  Call& with(const Uneven& lists) {
    uneven = &lists;
    return *this;
  }
  Call& from(const void* initial_value) {
    init = initial_value;
    return *this;
  }
};

template <class In, class Out>
Call describe(Operation operation, In& in, Out& out, Options options) {
  return {operation,
          sizeof(ElementOf<In>),
          std::ranges::data(in),
          std::ranges::size(in),
          std::ranges::data(out),
          std::ranges::size(out),
          options.algorithm};
}

/// The result refers to `op`.
template <class In, class Out, class Op>
Call describe(Operation operation, In& in, Out& out, const Op& op, Options options) {
  Call call = describe(operation, in, out, options);
  call.combiner = combiner_for<ElementOf<In>>(op);
  return call;
}

}  // namespace xorcube::detail
