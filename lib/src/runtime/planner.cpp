#include "runtime/planner.hpp"

#include <algorithm>
#include <bit>

#include "kernels/combine.hpp"
#include "runtime/assembler.hpp"

namespace xorcube {
namespace {

/// Rounds up to three significant bits.
double coarsen(std::size_t bytes) {
  const std::size_t unit = std::max<std::size_t>(std::bit_floor(bytes) / 4, 1);
  return static_cast<double>(ceil_div(bytes, unit) * unit);
}

detail::CombineLoop kernel_for(const detail::Combiner& combiner) {
  if (combiner.loop != nullptr || combiner.number == detail::Number::other) return nullptr;
  return kernels::combine_table()[static_cast<int>(combiner.builtin)]
                                 [static_cast<int>(combiner.number)];
}

Stamp signature_of(const detail::Call& call, const CheckedShape& checked, const Choice& choice) {
  std::uint64_t hash =
      mix(static_cast<std::uint64_t>(call.operation) + 1, checked.shape().argument);
  hash = mix(hash, checked.total_count() * call.element_size);
  hash = mix(hash, std::hash<std::string_view>{}(choice.algorithm->name));
  return static_cast<Stamp>(hash >> 32);
}

}  // namespace

const Choice& Planner::choice_for(const detail::Call& call, const CheckedShape& checked) {
  constexpr std::size_t fine_grain = 256;
  constexpr std::size_t most_choices = 4096;
  const Job& job = checked.shape();
  const std::size_t total = checked.total_count() * call.element_size;
  const std::size_t parts = traits_of(call.operation).elementwise() ? 1 : job.size();
  const bool divides = total != 0 && call.element_size > fine_grain;
  const Load load{job, coarsen(ceil_div(total, parts)),
                  coarsen(checked.largest_block() * call.element_size),
                  divides ? coarsen(call.element_size) : 0};

  std::tuple key{job.operation,      job.freedom, load.bytes,
                 load.largest_block, load.grain,  std::string{call.algorithm}};
  if (const auto known = choices_.find(key); known != choices_.end()) return known->second;
  if (choices_.size() == most_choices) choices_.clear();
  return choices_.emplace(std::move(key), choose(model_, load, call.algorithm)).first->second;
}

Plan Planner::plan(const detail::Call& call) {
  const CheckedShape checked{call, fabric_.placement, fabric_.rank()};
  const Choice& choice = choice_for(call, checked);
  const std::size_t size = call.element_size;
  Plan plan{.element_size = size,
            .kernel = kernel_for(call.combiner),
            .signature = signature_of(call, checked, choice),
            .name = name_of(call.operation),
            .staged_bytes = checked.overlap() == Overlap::other ? call.input_count * size : 0,
            .payload_bytes = std::max(call.input_count, call.output_count) * size,
            .algorithm_name = choice.algorithm->name};

  const auto add_pass = [&](std::size_t count, std::size_t times) {
    Shape shape = checked.shape();
    shape.count = count;
    Viewpoint view = viewpoint_of(shape, fabric_.rank(), checked.overlap() == Overlap::in_place,
                                  call.input_count, call.output_count);
    view.streams = streams(size);
    assemble(plan, build_schedule(*choice.algorithm, shape, choice.tuning, std::move(view)), count,
             times, fabric_);
  };

  const std::size_t count = checked.shape().count;
  const std::size_t tile = ceil_div(count, choice.tiles);
  add_pass(tile, tile == 0 ? 1 : count / tile);
  if (tile != 0 && count % tile != 0) add_pass(count % tile, 1);
  plan.instructions.push_back({.kind = Instruction::Kind::finish});
  return plan;
}

Plan Planner::plan(const detail::Call& call, const Recipe& recipe) const {
  const std::size_t size = call.element_size;
  const std::optional<std::ptrdiff_t> overlap = overlap_distance(call);
  const bool in_place = overlap == 0 && recipe.works_in_place;
  Plan plan{.element_size = size,
            .signature = static_cast<Stamp>(recipe.identify(call) >> 32),
            .name = recipe.name,
            .staged_bytes = overlap && !in_place ? call.input_count * size : 0,
            .payload_bytes = std::max(call.input_count, call.output_count) * size,
            .algorithm_name = recipe.algorithm};
  Viewpoint view{fabric_.rank(),
                 {in_place ? Buffer::output : Buffer::input, 0, call.input_count},
                 {Buffer::output, 0, call.output_count},
                 streams(size)};
  assemble(plan, recipe.write(call, fabric_.placement.size(), std::move(view)), 0, 1, fabric_);
  plan.instructions.push_back({.kind = Instruction::Kind::finish});
  return plan;
}

std::function<bool(int peer)> Planner::streams(std::size_t element_size) const {
  return [this, element_size](int peer) {
    return fabric_.shared_peer(peer) != nullptr &&
           element_size <= fabric_.endpoint()->longest_whole_element();
  };
}

}  // namespace xorcube
