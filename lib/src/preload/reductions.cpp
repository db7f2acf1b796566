// The calls that combine data. All ranks pass the same count, datatype and operator.
#include "preload/arguments.hpp"
#include "preload/communicators.hpp"

namespace xorcube::preload {
namespace {

using detail::Builtin;
using detail::Combiner;
using detail::Number;

/// How elements are combined. The sum of complex numbers is that of their two parts.
struct Method {
  Combiner combiner;
  std::size_t parts = 1;
};

/// `op` is one that suits the type. The result may refer to `library`.
Method method_for(Predefined op, const Arithmetic& arithmetic, const LibraryOperator& library) {
  if (op == Predefined::min_location) return {arithmetic.locators[0]};
  if (op == Predefined::max_location) return {arithmetic.locators[1]};
  if (op == Predefined::none) return {library.combiner(Freedom::none)};

  const bool has_kernel = arithmetic.number != Number::other && op <= Predefined::bit_xor &&
                          (op == Predefined::sum || !arithmetic.is_complex);
  const bool selects = op == Predefined::min || op == Predefined::max;
  const Freedom freedom =
      arithmetic.is_exact || (selects && has_kernel) ? Freedom::reorder : Freedom::none;
  if (!has_kernel) return {library.combiner(freedom)};
  return {{nullptr, nullptr, freedom, static_cast<Builtin>(op), arithmetic.number},
          arithmetic.is_complex ? 2U : 1U};
}

}  // namespace

Outcome reduce(Operation operation, const Reduction& reduction, MPI_Comm communicator) {
  const std::optional<Elements> output = elements_of(reduction.output);
  const Predefined op = classify(reduction.op);
  if (!output || op == Predefined::invalid) return Outcome::invalid_argument;
  const Datatype& type = output->type;
  const bool is_users = op == Predefined::none;
  if (is_users ? !type.is_dense : !type.arithmetic.allows(op)) return Outcome::unusual_reduction;
  if (output->bytes() == 0) return Outcome::empty;
  if (!type.is_dense && is_too_long_to_pack(*output)) return Outcome::too_long;

  Context& context = context_of(communicator);
  if (context.outcome != Outcome::taken) return context.outcome;
  const bool in_place = reduction.input == MPI_IN_PLACE;
  const bool is_root = operation != Operation::reduce || context.rank == reduction.root;
  const bool has_result = is_root && (operation != Operation::exscan || context.rank != 0);
  const Elements input{in_place ? output->address : const_cast<void*>(reduction.input),
                       output->count, type,
                       operation == Operation::reduce_scatter ? context.size : std::size_t{1}};
  if (reduction.root < 0 || reduction.root >= context.size || (in_place && !is_root) ||
      has_bad_address(input) || (has_result && has_bad_address(*output)) ||
      (is_root && reduction.input == output->address &&
       refuses_aliasing(operation, output->count))) {
    return Outcome::invalid_argument;
  }

  const LibraryOperator library{reduction.op, type.handle, type.size, &context.operand};
  const auto [combiner, parts] = method_for(op, type.arithmetic, library);
  const auto run = [&, combiner = combiner, parts = parts](const void* from, void* to) {
    context.cube->run({.operation = operation,
                       .element_size = parts == 1 ? type.size : type.size / 2,
                       .input = from,
                       .input_count = input.blocks * input.count * parts,
                       .output = to,
                       .output_count = is_root ? output->count * parts : 0,
                       .argument = reduction.root,
                       .combiner = combiner});
  };
  // A user's operator expects the type's own order, which packing could change.
  if (type.is_dense) {
    run(input.address, has_result ? output->address : input.address);
    return Outcome::taken;
  }
  std::byte* const from = PackedBuffer{input, context.input}.load();
  if (!has_result) {
    run(from, from);
    return Outcome::taken;
  }
  const PackedBuffer result{*output, context.output};
  run(from, result.data());
  result.store();
  return Outcome::taken;
}

}  // namespace xorcube::preload
