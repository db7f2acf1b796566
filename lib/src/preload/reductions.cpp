// The calls that combine data. All ranks pass the same count, datatype and operator.
#include "preload/arguments.hpp"
#include "preload/communicators.hpp"

namespace xorcube::preload {
namespace {

/// For the pairs of MINLOC and MAXLOC that have padding. `output` is null on a rank with no result.
void run_packed(Context& context, detail::Call call, const Elements& input,
                const Elements* output) {
  call.input = call.output = PackedBuffer{input, context.input}.load();
  if (output == nullptr) return context.cube->run(call);
  const PackedBuffer result{*output, context.output};
  call.output = result.data();
  context.cube->run(call);
  result.store();
}

}  // namespace

Outcome reduce(Operation operation, const Reduction& reduction, MPI_Comm communicator) {
  const std::optional<Elements> output = elements_of(reduction.output);
  const Operator op = classify(reduction.op);
  if (!output || op == Operator::invalid) return Outcome::invalid_argument;
  const Datatype& type = output->type;
  const Method& method = type.methods[static_cast<int>(op)];
  if (method.parts == 0) return Outcome::unusual_reduction;
  if (output->bytes() == 0) return Outcome::empty;
  if (!type.is_dense && is_too_long_to_pack(*output)) return Outcome::too_long;

  Context& context = context_of(communicator, reduction.root);
  if (context.outcome != Outcome::taken) return context.outcome;
  const bool in_place = reduction.input == MPI_IN_PLACE;
  const bool is_root = operation != Operation::reduce || context.rank == reduction.root;
  const bool has_result = is_root && (operation != Operation::exscan || context.rank != 0);
  const Elements input{in_place ? output->address : const_cast<void*>(reduction.input),
                       output->count, type,
                       operation == Operation::reduce_scatter ? context.size : std::size_t{1}};
  if ((in_place && !is_root) || has_bad_address(input) ||
      (has_result && has_bad_address(*output)) ||
      (is_root && reduction.input == output->address &&
       refuses_aliasing(operation, output->count))) {
    return Outcome::invalid_argument;
  }

  // With braces g++ would first clear it by a string instruction, which waits for earlier sends.
  detail::Call call;
  call.operation = operation;
  call.element_size = method.part_size;
  call.input = input.address;
  call.input_count = input.blocks * input.count * method.parts;
  call.output = has_result ? output->address : input.address;
  call.output_count = is_root ? output->count * method.parts : 0;
  call.argument = reduction.root;
  call.combiner = method.combiner;
  const LibraryOperator library{reduction.op, type.handle, type.size, &context.operand};
  call.combiner.op = method.combiner.op != nullptr ? method.combiner.op : &library;
  const MemoryGuard guard{context, input.bytes()};
  if (type.is_dense) [[likely]] {
    context.cube->run(call);
  } else {
    const Elements result = *output;
    run_packed(context, call, Elements{input}, has_result ? &result : nullptr);
  }
  return Outcome::taken;
}

}  // namespace xorcube::preload
