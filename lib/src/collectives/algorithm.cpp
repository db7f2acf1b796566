#include "collectives/algorithm.hpp"

#include <utility>

namespace xorcube {
namespace {

/// Powers of two from `first` up to the one that covers `size`, or to `limit`.
std::vector<int> powers_of_two(int first, int size, int limit) {
  std::vector<int> powers{first};
  while (powers.back() < std::min(size, limit)) powers.push_back(2 * powers.back());
  return powers;
}

}  // namespace

std::size_t Shape::length(Extent extent, int rank) const {
  switch (extent) {
    case Extent::vector: return count;
    case Extent::vector_on_root: return rank == root() ? count : 0;
    case Extent::own_block: return blocks[rank].count;
    case Extent::all_blocks: return blocks.offset_of(size());
    case Extent::all_blocks_on_root: return rank == root() ? blocks.offset_of(size()) : 0;
    default: return 0;
  }
}

std::vector<const Algorithm*> algorithms_for(Operation operation) {
  // A barrier is an allreduce of nothing: its empty messages still tell of every rank.
  if (operation == Operation::barrier) operation = Operation::allreduce;
  std::vector<const Algorithm*> found;
  for (const Algorithm* algorithm : all_algorithms()) {
    if (algorithm->operation == operation) found.push_back(algorithm);
  }
  return found;
}

std::vector<Tuning> tunings_for(const Algorithm& algorithm, const Job& job) {
  constexpr int most_peers = 256;
  constexpr int most_segments = 1 << 14;
  std::vector<Tuning> tunings;
  switch (algorithm.knob) {
    case Knob::none: return {Tuning{}};
    case Knob::radices:
      for (const int inner : powers_of_two(2, job.placement->nodes().inner().size, most_peers)) {
        for (const int outer : powers_of_two(2, job.placement->runs().count(), most_peers)) {
          tunings.push_back({.inner_radix = inner, .outer_radix = outer});
        }
      }
      break;
    case Knob::flat_radix:
      for (const int radix : powers_of_two(2, job.size(), most_peers)) {
        tunings.push_back({.inner_radix = radix, .outer_radix = radix});
      }
      break;
    case Knob::window:
      for (const int window : powers_of_two(1, job.size() - 1, most_peers)) {
        tunings.push_back({.window = window});
      }
      break;
    case Knob::segments:
      for (const int segments : powers_of_two(1, most_segments, most_segments)) {
        tunings.push_back({.segments = segments});
      }
      break;
  }
  return tunings;
}

Viewpoint viewpoint_of(const Shape& shape, int rank, bool in_place, std::size_t input_count,
                       std::size_t output_count) {
  const OperationTraits traits = traits_of(shape.operation);
  if (traits.input != Extent::any) {
    input_count = shape.length(traits.input, rank);
    output_count = shape.length(traits.output, rank);
  }
  Viewpoint view{rank, {Buffer::input, 0, input_count}, {Buffer::output, 0, output_count}};
  if (!in_place || input_count == 0 || output_count == 0) return view;

  if (traits.input == Extent::own_block) {
    view.input = view.output.part(shape.blocks[rank]);
  } else if (shape.operation == Operation::reduce_scatter) {
    view.defers_output = true;
  } else if (shape.operation == Operation::scatter) {
    view.output = view.input.part(shape.blocks[rank]);
  } else {
    view.input.buffer = Buffer::output;
  }
  return view;
}

Schedule build_schedule(const Algorithm& algorithm, const Shape& shape, const Tuning& tuning,
                        Viewpoint viewpoint) {
  Builder builder{std::move(viewpoint)};
  algorithm.build(builder, shape, tuning);
  return std::move(builder).finish();
}

}  // namespace xorcube
