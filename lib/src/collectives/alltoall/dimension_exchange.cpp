// In round j a rank passes on every block whose destination differs from it in bit j. Off a power
// of two, the bits are those of the distance round the ring, which takes a rotation before and a
// reflection after (Bruck et al.).
//
// Any p. ⌈log2 p⌉ rounds of pm/2 bytes, for blocks of m.
#include "collectives/algorithm.hpp"

namespace xorcube {
namespace {

/// Every other stretch of `stretch` elements of `work`, from `first` on, goes to one rank and is
/// replaced from another.
void pass_on(Builder& schedule, Slice work, std::size_t first, std::size_t stretch, Slice packed,
             int to, int from) {
  const std::size_t whole = stretch == 0 ? 0 : (work.count - first + stretch) / (2 * stretch);
  const std::size_t rest_offset = std::min(work.count, first + 2 * stretch * whole);
  const Slice stretches = work.part({first, stretch});
  const Slice rest = work.part({rest_offset, work.count - rest_offset});
  const auto step = static_cast<std::ptrdiff_t>(stretch);
  packed.count = whole * stretch + rest.count;

  schedule.copy(packed.part({0, stretch}), stretches, {whole, step, 2 * step});
  schedule.copy(packed.part({whole * stretch, rest.count}), rest);
  schedule.next_round();
  schedule.send(to, packed);
  const Slice arrived = schedule.receive(from, packed.count);
  schedule.copy(stretches, arrived.part({0, stretch}), {whole, 2 * step, step});
  schedule.copy(rest, arrived.part({whole * stretch, rest.count}));
}

void build(Builder& schedule, const Shape& shape, const Tuning& /*tuning*/) {
  const Team ring = shape.placement->everyone(schedule.rank());
  const Blocks& blocks = shape.blocks;
  const std::size_t block = blocks[0].count;
  const Slice in = schedule.input();
  const Slice out = schedule.output();
  const Slice packed = schedule.scratch(ring.size / 2 * block);

  if (is_power_of_two(ring.size)) {
    schedule.copy(out, in);
    for (int bit = 1; bit < ring.size; bit *= 2) {
      const std::size_t first = (ring.me & bit) == 0 ? bit * block : 0;
      pass_on(schedule, out, first, bit * block, packed, ring.me ^ bit, ring.me ^ bit);
    }
    return;
  }

  // Block i of `work` is for the rank i ahead, and ends as the one from the rank i behind.
  const Slice work = schedule.scratch(in.count);
  const int ahead = ring.size - ring.me;
  schedule.copy(work.part(blocks.between(0, ahead)), in.part(blocks.between(ring.me, ring.size)));
  schedule.copy(work.part(blocks.between(ahead, ring.size)), in.part(blocks.between(0, ring.me)));
  for (int bit = 1; bit < ring.size; bit *= 2) {
    pass_on(schedule, work, bit * block, bit * block, packed, ring.after(bit), ring.after(-bit));
  }
  const auto reflect = [&](int first, int last) {
    const auto step = static_cast<std::ptrdiff_t>(block);
    schedule.copy(out.part(blocks[first]), work.part(blocks[last - 1]),
                  {static_cast<std::size_t>(last - first), step, -step});
  };
  reflect(0, ring.me + 1);
  reflect(ring.me + 1, ring.size);
}

Cost cost(const Load& load, const Tuning& /*tuning*/) {
  const Tier& tier = load.placement->flat();
  const bool cube = is_power_of_two(tier.size);
  Cost total{.copied = (cube ? 1 : 2) * load.all_blocks(),
             .scratch = (cube ? 1 : 2) * load.all_blocks()};
  for (int bit = 1; bit < tier.size; bit *= 2) {
    const int moved = tier.size / (2 * bit) * bit + std::max(0, tier.size % (2 * bit) - bit);
    total.exchange(cube ? tier.edge(bit) : tier.rotation(bit), moved * load.bytes);
    total.copied += 2 * moved * load.bytes;
  }
  return total;
}

}  // namespace

extern const Algorithm alltoall_dimension_exchange{.operation = Operation::alltoall,
                                                   .name = "dimension-exchange",
                                                   .build = build,
                                                   .cost = cost,
                                                   .cube_edges = true,
                                                   .one_port = true};

}  // namespace xorcube
