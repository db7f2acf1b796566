#include "runtime/assembler.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "kernels/stream.hpp"

namespace xorcube {
namespace {

using Kind = Instruction::Kind;

Work work_of(const Step& step, std::size_t size) {
  const auto place = [&](Slice slice) { return Place{slice.buffer, slice.offset * size}; };
  const auto stride = static_cast<std::ptrdiff_t>(size);
  const std::size_t bytes = step.count() * size;
  const bool is_long = kernels::worth_streaming(bytes) ||
                       (step.left.buffer == Buffer::init && bytes > Plan::init_run_bytes);
  return {.combines = step.action == Action::combine || step.action == Action::receive_combine,
          .is_plain = !is_long && step.strides.times == 1 && bytes != 0 && !step.meeting,
          .out = place(step.out),
          .left = step.action == Action::receive ? Place{Buffer::incoming} : place(step.left),
          .right = place(step.right),
          .strides = {step.strides.times, step.strides.out * stride, step.strides.left * stride},
          .meeting = step.meeting};
}

/// A shuttle that left its NUMA domain would go on to serve pairs of ranks that are both far from
/// its memory.
bool shares_shuttles(const Instruction& message, const Fabric& fabric) {
  return message.peer != nullptr &&
         fabric.placement.link(fabric.rank(), message.rank) <= LinkClass::numa;
}

void mark_answered_sends(std::span<Instruction> messages, const Fabric& fabric) {
  std::set<std::pair<int, std::size_t>> long_receives;
  for (const Instruction& message : messages) {
    if (message.kind == Kind::receive && message.bytes > shm::Slot::capacity &&
        shares_shuttles(message, fabric)) {
      long_receives.emplace(message.rank, message.bytes);
    }
  }
  for (Instruction& message : messages) {
    if (message.kind != Kind::send) continue;
    // Within an eighth of the shorter, so that both ends agree.
    const auto answer =
        long_receives.lower_bound({message.rank, message.bytes - message.bytes / 9});
    message.is_answered = answer != long_receives.end() &&
                          *answer <= std::pair{message.rank, message.bytes + message.bytes / 8};
  }
}

void assemble_round(Plan& plan, const Round& round, const Fabric& fabric) {
  std::vector<Instruction>& list = plan.instructions;
  const std::size_t first = list.size();
  const std::size_t size = plan.element_size;
  const auto add = [&](Kind kind, const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      list.push_back({.kind = kind,
                      .trails_send = step.trails_send,
                      .rank = step.peer,
                      .peer = kind == Kind::compute ? nullptr : fabric.shared_peer(step.peer),
                      .bytes = step.count() * size,
                      .segment = round.ticks > 1 ? round.segment * size : 0,
                      .work = work_of(step, size),
                      .lag = step.lag});
    }
  };

  add(Kind::send, round.sends);
  add(Kind::receive, round.receives);
  mark_answered_sends(std::span{list}.subspan(first), fabric);
  // MPI's messages start first: they travel by themselves, while a receive in shared memory may
  // spin.
  std::stable_partition(list.begin() + static_cast<std::ptrdiff_t>(first), list.end(),
                        [](const Instruction& message) { return message.peer == nullptr; });
  plan.widest_round = std::max(plan.widest_round, list.size() - first);
  if (list.size() > first) list.push_back({.kind = Kind::await});
  add(Kind::compute, round.locals);
  if (round.ticks > 1) {
    list.push_back({.kind = Kind::next_tick, .span = list.size() - first, .times = round.ticks});
  }
}

}  // namespace

void assemble(Plan& plan, const Schedule& schedule, std::size_t count, std::size_t times,
              const Fabric& fabric) {
  std::vector<Instruction>& list = plan.instructions;
  const std::size_t first = list.size();
  for (const Round& round : schedule.rounds) assemble_round(plan, round, fabric);
  const std::size_t bytes = count * plan.element_size;
  if (count != 0 && bytes < plan.payload_bytes) {
    list.push_back(
        {.kind = Kind::next_tile, .bytes = bytes, .span = list.size() - first, .times = times});
  }
  plan.scratch_bytes = std::max(plan.scratch_bytes, schedule.scratch_count * plan.element_size);
}

}  // namespace xorcube
