#include "array/partition/selection.hpp"

#include <fmt/format.h>

#include <functional>

#include "kernels/rearrange.hpp"

namespace xorcube::array {
namespace {

struct Census {
  Tally tally;
  std::uint64_t signature;
  bool discordant;
  bool faulty;

  Census operator+(const Census& other) const {
    return {tally + other.tally, signature,
            discordant || other.discordant || signature != other.signature, faulty || other.faulty};
  }
};

}  // namespace

Standing agree_to_start(Cube& cube, const Entry& entry) {
  const Census own{entry.tally, 2 * entry.variant + (entry.indices ? 1 : 0), false,
                   entry.fault.has_value()};
  const Census all = cube.allreduce(own, exact(std::plus{}));
  if (all.faulty) throw_fault(cube, entry.call, entry.fault);
  if (all.discordant) {
    throw Error{
        fmt::format("{}: the ranks differ in their options or number of buckets", entry.call)};
  }
  return {cube.exscan(entry.tally, Tally{}, exact(std::plus{})), all.tally};
}

Fault check_indices(const OriginalIndices& indices, InputBlock in, OutputBlock out) {
  if (!indices) return std::nullopt;
  if (indices->size() != out.count) {
    return fmt::format("the output has {} elements but there is room for {} indices", out.count,
                       indices->size());
  }
  if (overlap(in, detail::output_block(*indices)) || overlap(detail::input_block(*indices), out)) {
    return "the indices overlap the input or the output";
  }
  return std::nullopt;
}

void select_indices(Flags flags, bool wanted, std::uint64_t first, std::span<std::uint64_t> out) {
  for_each_index_tile(first, flags.size(), [&](InputBlock tile, std::size_t offset) {
    out = out.subspan(kernels::compress(tile, &flags[offset], wanted, out.data(), out.size()));
  });
}

}  // namespace xorcube::array
