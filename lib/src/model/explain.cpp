#include "model/explain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include <xorcube/error.hpp>

#include "collectives/specification.hpp"
#include "plot/units.hpp"
#include "schedule/drawing.hpp"
#include "topology/ring.hpp"

namespace xorcube {
namespace {

constexpr int most_drawn_ranks = 64;
/// A miniature has this many nodes of this many ranks, and no larger radix.
constexpr int miniature_side = 4;
constexpr std::size_t most_bytes = std::size_t{1} << 40;

/// Those whose cost follows from one length.
std::vector<Operation> even_operations() {
  std::vector<Operation> operations;
  for (int i = 0; i <= static_cast<int>(Operation::transfer); ++i) {
    const auto operation = static_cast<Operation>(i);
    if (traits_of(operation).input != Extent::any) operations.push_back(operation);
  }
  return operations;
}

Operation operation_named(std::string_view name) {
  for (const Operation operation : even_operations()) {
    if (name_of(operation) == name) return operation;
  }
  throw Error{fmt::format("there is no collective '{}'; choose from {}", name,
                          fmt::join(explainable_operations(), ", "))};
}

std::string describe(const Choice& choice, const Job& job) {
  const auto& [inner, outer, window, segments] = choice.tuning;
  std::vector<std::string> parts;
  switch (choice.algorithm->knob) {
    case Knob::none: break;
    case Knob::window: parts = {fmt::format("window {}", window)}; break;
    case Knob::segments: parts = {plot::format_count(segments, "segment")}; break;
    case Knob::flat_radix: parts = {fmt::format("radix {}", inner)}; break;
    case Knob::radices:
      if (job.groups().count() > 1 && job.groups().inner().size > 1) {
        parts = {fmt::format("radix {} in nodes, {} across", inner, outer)};
      } else {
        parts = {fmt::format("radix {}", job.groups().count() > 1 ? outer : inner)};
      }
  }
  if (choice.tiles > 1) parts.push_back(fmt::format("{} tiles", choice.tiles));
  return fmt::format("{}", fmt::join(parts, ", "));
}

Candidate assess(const PaperCube& cube, const Algorithm& algorithm, const Load& load) {
  constexpr double never = std::numeric_limits<double>::infinity();
  if (!algorithm.runs_on(load.size())) return {algorithm.name, "", never, "needs 2^d ranks"};
  const std::optional<Choice> choice = cube.tune(algorithm, load);
  if (!choice) return {algorithm.name, "", never, "leaves the network's links"};
  Candidate candidate{algorithm.name, describe(*choice, load), choice->seconds};
  if (choice->scratch > scratch_allowance(load)) candidate.obstacle = "needs too much memory";
  if (!is_eligible(algorithm, load)) candidate.obstacle = "only for exact operators";
  return candidate;
}

/// All that the rounds of a phase have in common.
auto kind_of(const Phase& phase) {
  return std::tuple{phase.messages,   phase.bytes, phase.both_ways,
                    phase.link_class, phase.hops,  phase.sharing};
}

void add_phases(Explanation& explanation, const PaperCube& cube, const Choice& choice,
                const Load& load) {
  const auto tiles = static_cast<double>(choice.tiles);
  const Cost cost = cube.cost(choice, load);
  for (const Traffic& traffic : cost.traffic) {
    if (traffic.rounds == 0 || traffic.messages == 0) continue;
    const Strain strain = cube.strain(traffic.edge);
    const Phase next{0,
                     traffic.messages,
                     traffic.bytes,
                     traffic.both_ways,
                     cube.link_class(traffic.edge),
                     strain.hops,
                     strain.load};
    auto& phases = explanation.phases;
    auto alike = std::ranges::find(phases, kind_of(next), kind_of);
    if (alike == phases.end()) alike = phases.insert(alike, next);
    alike->rounds += tiles * traffic.rounds;
    alike->seconds += tiles * cube.seconds(traffic);
  }
  explanation.local_seconds = tiles * cube.local_seconds(cost);
}

Diagram diagram_of(const Choice& choice, const Load& job) {
  const auto bytes = static_cast<std::size_t>(job.bytes);
  const std::size_t element_size = std::gcd(bytes, sizeof(double));
  const std::size_t count = ceil_div(bytes / element_size, choice.tiles);
  Shape shape{job};
  if (traits_of(job.operation).elementwise()) {
    shape.count = count;
  } else {
    shape.blocks = Blocks::of_length(count);
  }
  shape.argument = job.distance.value_or(0) % job.size();
  const Ensemble all{*choice.algorithm, shape, choice.tuning, false,
                     [](int, int) { return false; }};

  Diagram diagram = trace(all.schedules, element_size, *job.placement);
  const std::string tuning = describe(choice, job);
  diagram.caption =
      fmt::format("{}{} on {}", choice.algorithm->name, tuning.empty() ? "" : " (" + tuning + ")",
                  plot::format_count(job.size(), "rank"));
  return diagram;
}

Diagram miniature_of(Choice choice, Load job) {
  const Groups& nodes = job.placement->nodes();
  std::vector<int> hosts(std::size_t{miniature_side} * miniature_side);
  for (int rank = 0; rank < std::ssize(hosts) && nodes.count() > 1; ++rank) {
    hosts[rank] = rank / std::min(nodes.inner().size, miniature_side);
  }
  const Placement placement = Placement::on_hosts(hosts);
  job.placement = &placement;
  auto& [inner, outer, window, segments] = choice.tuning;
  for (int* knob : {&inner, &outer, &window, &segments}) *knob = std::min(*knob, miniature_side);
  choice.tiles = 1;
  Diagram diagram = diagram_of(choice, job);
  diagram.caption += ", as a miniature";
  return diagram;
}

const Candidate& candidate_named(const std::vector<Candidate>& candidates, std::string_view name) {
  return *std::ranges::find(candidates, name, &Candidate::algorithm);
}

}  // namespace

std::vector<std::string_view> explainable_operations() {
  std::vector<std::string_view> names;
  for (const Operation operation : even_operations()) names.push_back(name_of(operation));
  return names;
}

Explanation explain(const PaperCube& cube, std::string_view where, std::string_view operation,
                    std::size_t bytes, const ExplainOptions& options) {
  if (bytes > most_bytes) throw Error{fmt::format("the model covers up to 1 TiB, not {} B", bytes)};
  if (operation == name_of(Operation::barrier)) bytes = 0;
  Load load = cube.load(operation_named(operation), static_cast<double>(bytes),
                        options.exact ? Freedom::reorder : Freedom::none);
  std::string call{operation};
  if (load.operation == Operation::shift) {
    load.distance = wrapped(static_cast<int>(options.distance % cube.size()), cube.size());
    call += fmt::format(" by {}", options.distance);
  }
  Explanation explanation{
      fmt::format("{} of {}{} on {}{}; {}", call, plot::format_bytes(load.bytes),
                  traits_of(load.operation).elementwise() ? "" : " a block",
                  plot::format_count(cube.size(), "rank"),
                  cube.wiring() != nullptr ? " (" + cube.wiring()->name() + ")" : "", where)};

  const Choice winner = cube.choose(load);
  for (const Algorithm* algorithm : algorithms_for(load.operation)) {
    explanation.candidates.push_back(assess(cube, *algorithm, load));
  }
  std::ranges::sort(explanation.candidates, {}, [&](const Candidate& candidate) {
    return std::tuple{candidate.algorithm != winner.algorithm->name, candidate.seconds,
                      candidate.algorithm};
  });

  const Choice shown = cube.choose(load, options.algorithm);
  explanation.shown = candidate_named(explanation.candidates, shown.algorithm->name);
  add_phases(explanation, cube, shown, load);
  explanation.diagram =
      cube.size() <= most_drawn_ranks ? diagram_of(shown, load) : miniature_of(shown, load);
  explanation.diagram.network = cube.network();
  return explanation;
}

Explanation explain(std::string_view operation, int ranks, std::size_t bytes,
                    const Machine& machine, const ExplainOptions& options) {
  return explain(PaperCube{machine, ranks}, describe(machine), operation, bytes, options);
}

}  // namespace xorcube
