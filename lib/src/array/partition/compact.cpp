// Counting the flags first costs little beside moving the elements, and lets every rank know that
// all have room before any writes.
#include <fmt/format.h>

#include <xorcube/partition.hpp>
#include <xorcube/redistribute.hpp>
#include <xorcube/together.hpp>

#include "array/layout.hpp"
#include "array/partition/selection.hpp"
#include "kernels/rearrange.hpp"
#include "runtime/scratch.hpp"

namespace xorcube::array {
namespace {

Fault check_room(OutputBlock out, std::size_t needed) {
  if (needed <= out.count) return std::nullopt;
  return fmt::format("the output has room for {} elements but needs {}", out.count, needed);
}

Fault check(InputBlock in, Flags keep, OutputBlock out, const OriginalIndices& indices) {
  if (in.data != out.data && overlap(in, out)) return "the output partly overlaps the input";
  if (Fault fault = check_flags(keep, in, out)) return fault;
  if (Fault fault = check_indices(indices, in, out)) return fault;
  return indices ? check_flags(keep, in, detail::output_block(*indices)) : std::nullopt;
}

struct Compaction {
  InputBlock in;
  Flags keep;
  std::size_t kept;
  Standing standing;

  void write_elements(void* out) const { kernels::compress(in, keep.data(), true, out, kept); }

  void write_indices(void* out) const {
    select_indices(keep, true, standing.before.in, {static_cast<std::uint64_t*>(out), kept});
  }

  Kept in_own_block(OutputBlock out, const OriginalIndices& indices) const {
    write_elements(out.data);
    if (indices) write_indices(indices->data());
    return {kept, standing.before.out, standing.total.out};
  }

  Kept in_even_blocks(Cube& cube, OutputBlock out, const OriginalIndices& indices) const {
    const Layout even = Layout::even(standing.total.out, cube.size());
    const std::size_t share = even.count(cube.rank());
    Scratch scratch;
    std::byte* staged = nullptr;
    fail_together(cube, [&] {
      if (const Fault fault = check_room(out, share)) {
        throw Error{fmt::format("compact: on rank {}, {}", cube.rank(), *fault)};
      }
      staged =
          scratch.reserve(kept * std::max(in.element_size, indices ? sizeof(std::uint64_t) : 0));
    });
    const auto spread = [&](void* to, std::size_t element_size) {
      detail::redistribute(cube, {staged, kept, element_size}, {to, share, element_size});
    };
    write_elements(staged);
    spread(out.data, in.element_size);
    if (indices) {
      write_indices(staged);
      spread(indices->data(), sizeof(std::uint64_t));
    }
    return {share, even.begin(cube.rank()), standing.total.out};
  }
};

}  // namespace
}  // namespace xorcube::array

namespace xorcube::detail {

Kept compact(Cube& cube, InputBlock in, Flags keep, OutputBlock out,
             const CompactOptions& options) {
  const std::size_t kept = kernels::count_flags(keep);
  array::Fault fault = array::check(in, keep, out, options.indices);
  if (!fault && !options.rebalance) fault = array::check_room(out, kept);
  const array::Compaction compaction{
      in, keep, kept,
      array::agree_to_start(
          cube, {"compact", {in.count, kept}, options.indices, options.rebalance, fault})};
  return options.rebalance ? compaction.in_even_blocks(cube, out, options.indices)
                           : compaction.in_own_block(out, options.indices);
}

}  // namespace xorcube::detail
