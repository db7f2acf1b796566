#include "schedule/verifier.hpp"

#include <fmt/format.h>

#include <array>

#include <xorcube/error.hpp>

#include "schedule/lock_step.hpp"
#include "topology/bits.hpp"

namespace xorcube {
namespace {

/// An element, with the last beats in which messages used it.
struct Cell {
  Symbol symbol;
  std::uint32_t sent_in = 0;
  std::uint32_t received_in = 0;
  std::uint32_t operand_in = 0;
};

/// One rank's memory.
class Memory {
 public:
  Memory(const Schedule& schedule, const Viewpoint& view, Expressions& expressions)
      : view_{view}, expressions_{expressions} {
    buffer(Buffer::scratch).resize(schedule.scratch_count);
    for (const Slice slice : {view.input, view.output}) {
      buffer(slice.buffer).resize(std::max(buffer(slice.buffer).size(), slice.range().end()));
    }
    std::uint32_t index = 0;
    for (Cell& cell : cells(view.input)) cell.symbol = {view.rank, index++};
  }

  void send(const Step& step, std::uint32_t beat, std::vector<Symbol>& wire) {
    for (Cell& cell : cells(step.left)) {
      wire.push_back(read(cell));
      cell.sent_in = beat;
    }
  }

  void receive(const Step& step, std::uint32_t beat, std::span<const Symbol> message) {
    require(step.count() == message.size(), "receives a message of another length");
    const bool is_left = step.left.buffer == Buffer::incoming;
    const Slice other = is_left ? step.right : step.left;
    const bool combines = step.action == Action::receive_combine;
    if (combines) require_fit(step.out, other);

    const std::span<Cell> out = writable(step.out);
    const std::span<Cell> operands = combines ? cells(other) : std::span<Cell>{};
    for (std::size_t i = 0; i < out.size(); ++i) {
      require(out[i].sent_in != beat || step.trails_send, "overwrites what it is still sending");
      require(out[i].received_in != beat && out[i].operand_in != beat &&
                  (operands.empty() || operands[i].received_in != beat),
              "has two receives that race");
      const Symbol own = combines ? operand(operands, i) : Symbol{};
      out[i].symbol = !combines ? message[i]
                      : is_left ? join(step, message[i], own)
                                : join(step, own, message[i]);
      out[i].received_in = beat;
      if (!operands.empty()) operands[i].operand_in = beat;
    }
  }

  void compute(const Step& step) {
    for (std::size_t time = 0; time < step.strides.times; ++time) {
      const Slice to = step.out.part({time * step.strides.out, step.out.count});
      const Slice from = step.left.part({time * step.strides.left, step.left.count});
      const bool combines = step.action == Action::combine;
      require_fit(to, from);
      if (combines) require_fit(to, step.right);
      const std::span<Cell> out = writable(to);
      const std::span<Cell> left = cells(from);
      const std::span<Cell> right = combines ? cells(step.right) : std::span<Cell>{};
      for (std::size_t i = 0; i < out.size(); ++i) {
        out[i].symbol =
            combines ? join(step, operand(left, i), operand(right, i)) : operand(left, i);
      }
    }
  }

  std::vector<Symbol> output() {
    std::vector<Symbol> symbols;
    symbols.reserve(view_.output.count);
    for (const Cell& cell : cells(view_.output)) symbols.push_back(cell.symbol);
    return symbols;
  }

  void require(bool condition, const char* fault) const {
    if (!condition) throw Error{fmt::format("rank {} {}", view_.rank, fault)};
  }

 private:
  std::vector<Cell>& buffer(Buffer name) { return buffers_.at(static_cast<int>(name)); }

  /// None for the initial value.
  std::span<Cell> cells(Slice slice) {
    if (slice.buffer == Buffer::init) return {};
    std::vector<Cell>& all = buffer(slice.buffer);
    require(slice.offset <= all.size() && slice.count <= all.size() - slice.offset,
            "goes out of bounds");
    return std::span{all}.subspan(slice.offset, slice.count);
  }

  std::span<Cell> writable(Slice slice) {
    require(slice.count == 0 || slice.buffer == Buffer::output || slice.buffer == Buffer::scratch,
            "writes to its input");
    return cells(slice);
  }

  void require_fit(Slice out, Slice operand) const {
    require(out.count == operand.count, "has operands of different lengths");
    require(out == operand || !out.overlaps(operand), "overwrites part of an operand");
  }

  Symbol read(const Cell& cell) const {
    require(cell.symbol.expression != Symbol::unwritten, "reads unwritten memory");
    return cell.symbol;
  }

  Symbol operand(std::span<Cell> source, std::size_t i) const {
    return source.empty() ? Symbol{expressions_.init()} : read(source[i]);
  }

  Symbol join(const Step& step, Symbol left, Symbol right) {
    require(left.index == right.index || left.expression == expressions_.init(),
            "combines elements from different positions");
    const Expressions::Id joined = expressions_.join(left.expression, right.expression);
    if (!step.meeting) return {joined, right.index};
    const Expressions::Id where = expressions_.join(step.meeting->corner, step.meeting->dimension);
    return {expressions_.join(joined, where), right.index};
  }

  const Viewpoint& view_;
  Expressions& expressions_;
  std::array<std::vector<Cell>, static_cast<int>(Buffer::scratch) + 1> buffers_;
};

void check_round(const Memory& memory, int rank, const Round& round, const Claims& claims) {
  memory.require(!claims.one_port || (round.sends.size() <= 1 && round.receives.size() <= 1),
                 "has several messages in one direction in a round");
  for (const Step& send : round.sends) {
    memory.require(!claims.cube_edges || is_cube_edge(rank, send.peer), "leaves the cube's edges");
    memory.require(!claims.is_edge || claims.is_edge(rank, send.peer),
                   "leaves the network's edges");
  }
  for (const Step& receive : round.receives) {
    memory.require(!receive.trails_send || (round.sends.size() == 1 &&
                                            round.sends[0].left.offset == receive.out.offset),
                   "trails a send that it cannot keep behind");
  }
}

}  // namespace

std::vector<std::vector<Symbol>> run_symbolically(std::span<const Schedule> schedules,
                                                  std::span<const Viewpoint> viewpoints,
                                                  const Claims& claims, Expressions& expressions) {
  std::vector<Memory> memories;
  memories.reserve(schedules.size());
  for (std::size_t rank = 0; rank < schedules.size(); ++rank) {
    memories.emplace_back(schedules[rank], viewpoints[rank], expressions);
  }

  std::uint32_t number = 0;
  std::vector<Symbol> wire;
  walk_in_lock_step(schedules, [&](const Beat& beat) {
    ++number;
    wire.clear();
    for (const auto& [rank, round, later] : beat.turns)
      check_round(memories[rank], rank, *round, claims);
    for (const auto& message : beat.deliveries)
      memories[message.from].send(*message.send, number, wire);
    std::span<const Symbol> arriving = wire;
    for (const auto& message : beat.deliveries) {
      memories[message.to].receive(*message.receive, number, arriving.first(message.send->count()));
      arriving = arriving.subspan(message.send->count());
    }
    for (const auto& [rank, round, later] : beat.turns) {
      for (const Step& step : round->locals) memories[rank].compute(step);
    }
  });

  std::vector<std::vector<Symbol>> outputs;
  outputs.reserve(memories.size());
  for (Memory& memory : memories) outputs.push_back(memory.output());
  return outputs;
}

}  // namespace xorcube
