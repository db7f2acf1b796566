#include "support/collective_check.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "collectives/algorithm.hpp"

namespace xorcube::test {
namespace {

using Word = std::uint64_t;
using Words = std::vector<Word>;

constexpr Word init = 0x700000003;
constexpr Word untouched = 0xdead;

struct Combine {
  Operator kind;

  Word operator()(Word left, Word right) const {
    if (kind == Operator::sum) return left + right;
    if (kind == Operator::fingerprint) return (std::rotl(left, 17) ^ right) * 0x9e3779b97f4a7c15;
    // Composes the maps x → high·x + low, modulo 2^32.
    const auto low = static_cast<std::uint32_t>((right >> 32) * left + right);
    return ((left >> 32) * (right >> 32)) << 32 | low;
  }
};

Word input(int rank, std::size_t index) {
  return ((Word{1} + rank) * 0xff51afd7ed558ccd + index * 0xc4ceb9fe1a85ec53) | Word{1} << 32;
}

/// The contract's expressions, evaluated serially.
class Reference {
 public:
  Reference(const Cube& cube, Operator kind) : op_{kind} {
    for (int rank = 0; rank < cube.size(); ++rank) {
      if (rank == 0 || cube.node_of(rank) != cube.node_of(rank - 1)) runs_.push_back(rank);
    }
    runs_.push_back(cube.size());
  }

  Word total(std::size_t index) const {
    const auto rank = [&](int r) { return input(r, index); };
    return tree(0, static_cast<int>(runs_.size()) - 1,
                [&](int run) { return tree(runs_[run], runs_[run + 1], rank); });
  }

  /// Of the ranks before `last`, as rank `viewer` gets it.
  std::optional<Word> prefix(int viewer, int last, std::size_t index) const {
    const auto rank = [&](int r) { return input(r, index); };
    if (std::ssize(runs_) == runs_.back() + 1) return fold(0, last, rank);
    const int run = static_cast<int>(std::ranges::upper_bound(runs_, viewer) - runs_.begin()) - 1;
    const auto before = fold(0, run, [&](int r) { return *fold(runs_[r], runs_[r + 1], rank); });
    const auto own = fold(runs_[run], last, rank);
    return before && own ? op_(*before, *own) : before ? before : own;
  }

 private:
  template <class Leaf>
  Word tree(int first, int last, Leaf leaf) const {
    if (last - first == 1) return leaf(first);
    const int middle = first + floor_power_of_two(last - first - 1);
    return op_(tree(first, middle, leaf), tree(middle, last, leaf));
  }

  template <class Leaf>
  std::optional<Word> fold(int first, int last, Leaf leaf) const {
    std::optional<Word> result;
    for (int next = 0; first < last; first = next) {
      next = first + floor_power_of_two(last - first);
      const Word block = tree(first, next, leaf);
      result = result ? op_(*result, block) : block;
    }
    return result;
  }

  Combine op_;
  std::vector<int> runs_;
};

/// One rank's arguments and expected result.
struct Trial {
  Trial(const Cube& cube, const Case& test);

  int argument;
  std::vector<std::size_t> counts;
  std::vector<std::size_t> receive_counts;
  std::size_t own_offset = 0;
  std::size_t input_count = 0;
  Words expected;
};

Trial::Trial(const Cube& cube, const Case& test) : argument{test.argument % cube.size()} {
  const int rank = cube.rank();
  const int size = cube.size();
  const Reference reference{cube, test.op};
  const bool pairs = test.operation == Operation::alltoall;
  const auto count_for = [&](int from, int to) {
    return test.uneven ? test.count * ((to + (pairs ? 2 * from : 0) + 1) % 3) : test.count;
  };
  const auto offset_for = [&](int from, int to) {
    std::size_t offset = 0;
    for (int r = 0; r < to; ++r) offset += count_for(from, r);
    return offset;
  };
  for (int r = 0; r < size; ++r) {
    counts.push_back(count_for(rank, r));
    receive_counts.push_back(count_for(r, rank));
  }
  own_offset = offset_for(rank, rank);
  const auto expect = [&](std::size_t first, std::size_t count, auto value) {
    for (std::size_t i = 0; i < count; ++i) expected.push_back(value(first + i));
  };
  const auto of = [](int source) { return [source](std::size_t i) { return input(source, i); }; };
  const auto total = [&](std::size_t i) { return reference.total(i); };

  const OperationTraits traits = traits_of(test.operation);
  input_count = traits.elementwise()                ? test.count
                : traits.input == Extent::own_block ? counts[rank]
                                                    : offset_for(rank, size);
  if ((test.operation == Operation::reduce || test.operation == Operation::gather) &&
      rank != argument) {
    return;
  }
  switch (test.operation) {
    case Operation::shift: expect(0, test.count, of((rank - argument + size) % size)); break;
    case Operation::broadcast: expect(0, test.count, of(argument)); break;
    case Operation::scan:
      expect(0, test.count, [&](std::size_t i) { return *reference.prefix(rank, rank + 1, i); });
      break;
    case Operation::exscan:
      expect(0, test.count, [&](std::size_t i) {
        const auto prefix = reference.prefix(rank, rank, i);
        return prefix ? Combine{test.op}(init, *prefix) : init;
      });
      break;
    case Operation::reduce_scatter: expect(own_offset, counts[rank], total); break;
    case Operation::scatter: expect(own_offset, counts[rank], of(argument)); break;
    case Operation::allgather:
    case Operation::gather:
      for (int r = 0; r < size; ++r) expect(0, counts[r], of(r));
      break;
    case Operation::alltoall:
      for (int r = 0; r < size; ++r) expect(offset_for(r, rank), receive_counts[r], of(r));
      break;
    default: expect(0, test.count, total);
  }
}

// Makes the blocking or the non-blocking form of a call.
#define CALL(name, ...) \
  (test.blocking ? cube.name(__VA_ARGS__, options) : cube.i##name(__VA_ARGS__, options).wait())

template <class Op>
void call(Cube& cube, const Case& test, const Trial& trial, std::span<const Word> in,
          std::span<Word> out, Op op) {
  const Options options{test.algorithm};
  const Root root{trial.argument};
  const Counts counts = trial.counts;
  const bool uneven = test.uneven;
  switch (test.operation) {
    case Operation::shift: return CALL(shift, in, out, test.argument - 3 * cube.size());
    case Operation::broadcast: return CALL(broadcast, out, root);
    case Operation::reduce: return CALL(reduce, in, out, op, root);
    case Operation::scan: return CALL(scan, in, out, op);
    case Operation::exscan: return CALL(exscan, in, out, init, op);
    case Operation::reduce_scatter:
      return uneven ? CALL(reduce_scatterv, in, out, counts, op)
                    : CALL(reduce_scatter, in, out, op);
    case Operation::allgather:
      return uneven ? CALL(allgatherv, in, out, counts) : CALL(allgather, in, out);
    case Operation::gather:
      return uneven ? CALL(gatherv, in, out, counts, root) : CALL(gather, in, out, root);
    case Operation::scatter:
      return uneven ? CALL(scatterv, in, out, counts, root) : CALL(scatter, in, out, root);
    case Operation::alltoall:
      return uneven ? CALL(alltoallv, in, counts, out, trial.receive_counts)
                    : CALL(alltoall, in, out);
    default: return CALL(allreduce, in, out, op);
  }
}

}  // namespace

bool gives_serial_result(Cube& cube, const Case& test) {
  const Trial trial{cube, test};
  const std::size_t out_count = trial.expected.size();
  const OperationTraits traits = traits_of(test.operation);

  // One word beyond each end shows a stray write.
  std::size_t in_at = 1;
  std::size_t out_at = 1;
  if (!test.in_place && test.operation != Operation::broadcast) {
    out_at += trial.input_count;
  } else if (traits.input == Extent::own_block) {
    in_at += trial.own_offset;
  } else if (test.operation == Operation::scatter) {
    out_at += trial.own_offset;
  }
  Words memory(std::max(in_at + trial.input_count, out_at + out_count) + 1, untouched);
  for (std::size_t i = 0; i < trial.input_count; ++i) memory[in_at + i] = input(cube.rank(), i);
  Words expected = memory;
  std::ranges::copy(trial.expected, expected.data() + out_at);

  const auto in = std::span{memory}.subspan(in_at, trial.input_count);
  const auto out = std::span{memory}.subspan(out_at, out_count);
  switch (test.op) {
    case Operator::sum: call(cube, test, trial, in, out, std::plus{}); break;
    case Operator::ordered: call(cube, test, trial, in, out, exact(Combine{test.op})); break;
    default: call(cube, test, trial, in, out, Combine{test.op});
  }
  return memory == expected;
}

std::string check_catalogue(Cube& cube, std::size_t count) {
  std::string failure;
  int variation = 0;
  const auto check = [&](Operation operation, std::string_view algorithm, Operator op) {
    for (const bool in_place : {false, true}) {
      ++variation;
      const bool may_be_uneven = operation != Operation::alltoall || algorithm.empty();
      const Case test{operation,
                      algorithm,
                      count,
                      variation,
                      op,
                      in_place,
                      may_be_uneven && variation % 3 == 0,
                      variation % 5 != 0};
      if (gives_serial_result(cube, test) || !failure.empty()) continue;
      failure = std::string{name_of(operation)} + " '" + std::string{algorithm} + "' of " +
                std::to_string(count) + ", variation " + std::to_string(variation);
    }
  };

  for (const Algorithm* algorithm : all_algorithms()) {
    const Operation operation = algorithm->operation;
    if (traits_of(operation).input == Extent::any || !algorithm->runs_on(cube.size())) continue;
    check(operation, algorithm->name,
          algorithm->needs == Freedom::none ? Operator::fingerprint : Operator::ordered);
    if (algorithm != algorithms_for(operation).front()) continue;
    for (const Operator op : {Operator::fingerprint, Operator::ordered, Operator::sum}) {
      check(operation, {}, op);
    }
  }
  return failure;
}

}  // namespace xorcube::test
