#include "runtime/agreement.hpp"

#include <fmt/format.h>

namespace xorcube {
namespace {

std::string_view operator_name(detail::Builtin builtin) {
  constexpr std::array<std::string_view, detail::builtin_count + 1> names{
      "plus", "multiplies", "min", "max", "bit_and", "bit_or", "bit_xor", "its own"};
  return names[static_cast<int>(builtin)];
}

std::optional<std::string> difference(const Arguments& a, const Arguments& b) {
  const auto report = [&](std::string_view what, const auto& x, const auto& y) {
    return fmt::format("ranks differ in {}: rank {} has {}, and rank {} has {}", what, a.rank, x,
                       b.rank, y);
  };
  const auto report_only = [&](std::string_view what) {
    return fmt::format("ranks {} and {} differ in {}", a.rank, b.rank, what);
  };
  if (a.name != b.name) return report("the operation", a.name.data(), b.name.data());
  if (a.element_size != b.element_size) {
    return report("the element size", a.element_size, b.element_size);
  }
  if (a.count != b.count) return report("the count", a.count, b.count);
  if (a.counts_hash != b.counts_hash) return report_only("the counts");
  if (a.recipe_hash != b.recipe_hash) return report_only("the arguments");
  if (a.argument != b.argument) {
    return report(a.operation == Operation::shift      ? "the distance"
                  : a.operation == Operation::exchange ? "the dimension"
                                                       : "the root",
                  a.argument, b.argument);
  }
  if (a.builtin != b.builtin)
    return report("the operator", operator_name(a.builtin), operator_name(b.builtin));
  if (a.number != b.number) return report_only("the element type");
  if (a.freedom != b.freedom) return report_only("whether the operator is exact and commutative");
  if (a.algorithm_hash != b.algorithm_hash) return report_only("the algorithm");
  return std::nullopt;
}

/// The count that all ranks must share.
std::size_t common_count(const detail::Call& call) {
  const OperationTraits traits = traits_of(call.operation);
  if (call.uneven != nullptr || traits.input == Extent::any) return 0;
  return traits.output == Extent::own_block ? call.output_count : call.input_count;
}

std::uint64_t balance_of(const detail::Uneven& uneven, int rank) {
  const auto hash = [](std::size_t from, std::size_t to, std::size_t count) {
    return mix(mix(mix(mix(1, from), to), count), 0);
  };
  std::uint64_t balance = 0;
  for (std::size_t to = 0; to < uneven.counts.size(); ++to) {
    balance += hash(rank, to, uneven.counts[to]);
  }
  for (std::size_t from = 0; from < uneven.receive_counts.size(); ++from) {
    balance -= hash(from, rank, uneven.receive_counts[from]);
  }
  return balance;
}

}  // namespace

Agreement Agreement::of(const detail::Call& call, const Recipe* recipe, int rank, int size,
                        std::string_view fault) {
  const bool wraps = call.operation == Operation::shift;
  Agreement agreement{
      .first = {.rank = rank,
                .operation = call.operation,
                .builtin = call.combiner.builtin,
                .number = call.combiner.number,
                .freedom = call.combiner.freedom,
                .element_size = call.element_size,
                .count = common_count(call),
                .algorithm_hash = std::hash<std::string_view>{}(call.algorithm),
                .argument = wraps ? (call.argument % size + size) % size : call.argument}};
  name_of(call, recipe).copy(agreement.first.name.data(), agreement.first.name.size() - 1);
  if (recipe != nullptr) agreement.first.recipe_hash = recipe->identify(call);
  if (call.operation == Operation::alltoallv) {
    agreement.balance = balance_of(*call.uneven, rank);
  } else if (call.uneven != nullptr) {
    for (const std::size_t count : call.uneven->counts) {
      agreement.first.counts_hash = mix(agreement.first.counts_hash + 1, count);
    }
  }
  agreement.dissenter = agreement.first;
  fault.copy(agreement.fault.data(), agreement.fault.size() - 1);
  return agreement;
}

Agreement Agreement::Merge::operator()(const Agreement& left, const Agreement& right) const {
  Agreement merged = left;
  if (left.dissenter.rank == left.first.rank) {
    if (difference(left.first, right.first)) {
      merged.dissenter = right.first;
    } else if (right.dissenter.rank != right.first.rank) {
      merged.dissenter = right.dissenter;
    }
  }
  merged.balance += right.balance;
  if (left.fault[0] == '\0') merged.fault = right.fault;
  return merged;
}

std::optional<std::string> Agreement::objection() const {
  if (fault[0] != '\0') return fault.data();
  const std::string_view call = first.name.data();
  if (const auto text = difference(first, dissenter)) return fmt::format("{}: {}", call, *text);
  if (balance == 0) return std::nullopt;
  return fmt::format("{}: some rank sends a count that its receiver does not expect", call);
}

}  // namespace xorcube
