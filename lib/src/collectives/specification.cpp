#include "collectives/specification.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include <xorcube/error.hpp>

#include "schedule/verifier.hpp"

namespace xorcube {
namespace {

using Id = Expressions::Id;

/// The expressions of the contract, written without reference to any algorithm.
class Specification {
 public:
  Specification(const Shape& shape, Expressions& expressions)
      : shape_{shape}, expressions_{expressions}, ranks_(shape.size()) {
    std::iota(ranks_.begin(), ranks_.end(), 0);
    const Groups& runs = shape.placement->runs();
    std::vector<Id> run_totals;
    for (int run = 0; run < runs.count(); ++run) {
      const auto members = std::span{ranks_}.subspan(runs.member(run, 0), runs.size_of(run));
      run_totals.push_back(tree(members));
      run_prefixes_.push_back(*fold_of_blocks(members));
    }
    total_ = tree(run_totals);
  }

  std::vector<Symbol> output_of(int rank) {
    std::vector<Symbol> symbols;
    const auto add = [&](Id expression, Range range) {
      for (std::size_t i = range.offset; i < range.end(); ++i) {
        symbols.push_back({expression, static_cast<std::uint32_t>(i)});
      }
    };
    const Range vector{0, shape_.count};
    if (shape_.length(traits_of(shape_.operation).output, rank) == 0) return symbols;
    switch (shape_.operation) {
      case Operation::shift: add(Team{shape_.size(), rank}.after(-shape_.argument), vector); break;
      case Operation::broadcast: add(shape_.root(), vector); break;
      case Operation::scan: add(*prefix(rank, 1), vector); break;
      case Operation::exscan:
        if (const auto result = join(init(), prefix(rank, 0))) add(*result, vector);
        break;
      case Operation::reduce_scatter: add(total_, shape_.blocks[rank]); break;
      case Operation::scatter: add(shape_.root(), shape_.blocks[rank]); break;
      case Operation::allgather:
      case Operation::gather:
        for (const int source : ranks_) add(source, {0, shape_.blocks[source].count});
        break;
      case Operation::alltoall:
        for (const int source : ranks_) add(source, shape_.blocks[rank]);
        break;
      default: add(total_, vector);
    }
    return symbols;
  }

 private:
  std::optional<Id> init() const {
    return shape_.has_init ? std::optional{expressions_.init()} : std::nullopt;
  }

  std::optional<Id> join(std::optional<Id> left, std::optional<Id> right) {
    return left && right ? expressions_.join(*left, *right) : left ? left : right;
  }

  Id tree(std::span<const Id> operands) {
    if (operands.size() == 1) return operands[0];
    const std::size_t split = std::bit_floor(operands.size() - 1);
    return expressions_.join(tree(operands.first(split)), tree(operands.subspan(split)));
  }

  std::optional<Id> fold_of_blocks(std::span<const Id> operands) {
    std::optional<Id> result;
    for (std::size_t block = 0; !operands.empty(); operands = operands.subspan(block)) {
      block = std::bit_floor(operands.size());
      result = join(result, tree(operands.first(block)));
    }
    return result;
  }

  /// Of the ranks before `rank`, and of `own` (0 or 1) more.
  std::optional<Id> prefix(int rank, int own) {
    const Groups& runs = shape_.placement->runs();
    if (runs.count() == shape_.size()) return fold_of_blocks(std::span{ranks_}.first(rank + own));
    const int position = runs.position_of(rank);
    return join(fold_of_blocks(std::span{run_prefixes_}.first(runs.group_of(rank))),
                fold_of_blocks(std::span{ranks_}.subspan(rank - position, position + own)));
  }

  const Shape& shape_;
  Expressions& expressions_;
  std::vector<Id> ranks_;
  std::vector<Id> run_prefixes_;
  Id total_ = 0;
};

bool are_equivalent(const Expressions& expressions, Id found, Id expected, Freedom freedom) {
  if (freedom == Freedom::none) return found == expected;
  std::vector<Id> leaves = expressions.leaves(found);
  std::vector<Id> expected_leaves = expressions.leaves(expected);
  if (freedom == Freedom::reorder) {
    std::ranges::sort(leaves);
    std::ranges::sort(expected_leaves);
  }
  return leaves == expected_leaves;
}

}  // namespace

Ensemble::Ensemble(const Algorithm& algorithm, const Shape& shape, const Tuning& tuning,
                   bool in_place, const Streams& streams) {
  for (int rank = 0; rank < shape.size(); ++rank) {
    Viewpoint view = viewpoint_of(shape, rank, in_place || shape.operation == Operation::broadcast);
    view.streams = [streams, rank](int peer) { return streams(rank, peer); };
    schedules.push_back(build_schedule(algorithm, shape, tuning, view));
    viewpoints.push_back(std::move(view));
  }
}

void verify(const Algorithm& algorithm, const Shape& shape, const Ensemble& ensemble) {
  const int nodes = shape.placement->nodes().count();
  const bool is_flat_cube = is_power_of_two(shape.size()) && (nodes == 1 || nodes == shape.size());
  const Claims claims{algorithm.cube_edges && is_flat_cube, algorithm.one_port && is_flat_cube};
  Expressions expressions{shape.size()};
  const auto outputs =
      run_symbolically(ensemble.schedules, ensemble.viewpoints, claims, expressions);

  Specification specification{shape, expressions};
  const Freedom freedom = std::max(shape.freedom, algorithm.needs);
  std::set<std::pair<Id, Id>> equivalent;
  for (int rank = 0; rank < shape.size(); ++rank) {
    const std::vector<Symbol> expected = specification.output_of(rank);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const auto [found, index] = outputs[rank][i];
      const Id wanted = expected[i].expression;
      if (found == Symbol::unwritten) {
        throw Error{fmt::format("rank {} leaves element {} unwritten", rank, i)};
      }
      const bool right_operands = found == wanted || !equivalent.emplace(found, wanted).second ||
                                  are_equivalent(expressions, found, wanted, freedom);
      if (right_operands && (index == expected[i].index || found == expressions.init())) continue;
      throw Error{fmt::format("rank {} ends with {}[{}] instead of {}[{}]", rank,
                              expressions.to_string(found), index, expressions.to_string(wanted),
                              expected[i].index)};
    }
  }
}

}  // namespace xorcube
