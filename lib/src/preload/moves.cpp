// The calls that only move data. Ranks may describe it by different datatypes, so it goes as bytes.
#include "preload/arguments.hpp"
#include "preload/communicators.hpp"

namespace xorcube::preload {
namespace {

/// Whether the call is passed on for what one block holds.
std::optional<Outcome> objection_to(const std::optional<Elements>& block) {
  if (!block) return Outcome::invalid_argument;
  if (is_too_long_to_pack(*block)) return Outcome::too_long;
  if (block->block_bytes() == 0) return Outcome::empty;
  return std::nullopt;
}

void run(Context& context, Operation operation, std::span<const std::byte> input,
         std::span<std::byte> output, int root = 0) {
  context.cube->run(detail::describe(operation, input, output, {}).at(root));
}

}  // namespace

Outcome barrier(MPI_Comm communicator) {
  Context& context = context_of(communicator);
  if (context.outcome == Outcome::taken) run(context, Operation::barrier, {}, {});
  return context.outcome;
}

Outcome broadcast(const Data& data, int root, MPI_Comm communicator) {
  const std::optional<Elements> elements = elements_of(data);
  if (const auto objection = objection_to(elements)) return *objection;
  Context& context = context_of(communicator, root);
  if (context.outcome != Outcome::taken) return context.outcome;
  if (has_bad_address(*elements)) return Outcome::invalid_argument;

  const MemoryGuard guard{context, elements->bytes()};
  const PackedBuffer buffer{*elements, context.output};
  const std::span bytes{context.rank == root ? buffer.load() : buffer.data(), elements->bytes()};
  run(context, Operation::broadcast, bytes, bytes, root);
  if (context.rank != root) buffer.store();
  return Outcome::taken;
}

Outcome allgather(const Data& input, const Data& output, MPI_Comm communicator) {
  std::optional<Elements> all = elements_of(output);
  if (const auto objection = objection_to(all)) return *objection;
  Context& context = context_of(communicator);
  if (context.outcome != Outcome::taken) return context.outcome;
  all->blocks = context.size;
  const std::size_t bytes = all->block_bytes();
  const Elements home = all->block(context.rank);
  const bool in_place = input.address == MPI_IN_PLACE;
  const std::optional<Elements> own = in_place ? home : elements_of(input);
  if (!own || is_too_long_to_pack(*own) || own->bytes() > bytes || has_bad_address(*all) ||
      (!in_place && own->count != 0 && has_bad_address(*own)) ||
      (!in_place && own->address == home.address && own->is_packed() &&
       refuses_aliasing(Operation::allgather, own->count))) {
    return Outcome::invalid_argument;
  }

  const MemoryGuard guard{context, all->bytes()};
  const PackedBuffer gathered{*all, context.output};
  const std::byte* from = nullptr;
  if (own->bytes() == bytes) {
    from = PackedBuffer{*own, context.input}.load();
  } else {
    // MPI libraries let a rank send less than a block, and the rest is what its output held.
    std::byte* const block = context.input.reserve(bytes);
    pack(home, block);
    pack(*own, block);
    from = block;
  }
  run(context, Operation::allgather, {from, bytes}, {gathered.data(), all->bytes()});
  gathered.store();
  return Outcome::taken;
}

Outcome alltoall(const Data& input, const Data& output, MPI_Comm communicator) {
  std::optional<Elements> received = elements_of(output);
  if (const auto objection = objection_to(received)) return *objection;
  Context& context = context_of(communicator);
  if (context.outcome != Outcome::taken) return context.outcome;
  const bool in_place = input.address == MPI_IN_PLACE;
  std::optional<Elements> sent = in_place ? received : elements_of(input);
  if (!sent || is_too_long_to_pack(*sent) || sent->bytes() != received->bytes() ||
      has_bad_address(*sent) || has_bad_address(*received) ||
      (!in_place && sent->address == received->address && sent->is_packed() &&
       refuses_aliasing(Operation::alltoall, sent->count))) {
    return Outcome::invalid_argument;
  }

  sent->blocks = received->blocks = context.size;
  const MemoryGuard guard{context, received->bytes()};
  const PackedBuffer buffer{*received, context.output};
  run(context, Operation::alltoall, {PackedBuffer{*sent, context.input}.load(), sent->bytes()},
      {buffer.data(), received->bytes()});
  buffer.store();
  return Outcome::taken;
}

}  // namespace xorcube::preload
