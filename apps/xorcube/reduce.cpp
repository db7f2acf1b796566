#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <span>

#include <xorcube/reduce.hpp>

#include "arrays.hpp"
#include "operation.hpp"

namespace xorcube::cli {
namespace {

template <class T>
double float_total(Cube& cube, const io::Reader& input, Operation operation) {
  if (operation == Operation::prod) return reduce(cube, input.read<T>(), 1.0, std::multiplies{});
  // A sum in float would be rounded twice; in double, any sum that float16 can hold is exact.
  if (input.type() == io::Type::float16) return exact_sum(cube, input.read<double>());
  return exact_sum(cube, input.read<T>());
}

template <class T>
Widened<T> integer_total(Cube& cube, const io::Reader& input, Operation operation) {
  const io::Block<T> block = input.read<T>();
  const bool sums = operation == Operation::sum;
  if (sums && sums_surely_fit(input)) return reduce(cube, block, Widened<T>{0}, std::plus{});

  const Int128 total = sums ? reduce(cube, block, Int128{0}, std::plus{})
                            : reduce(cube, block, Int128{1}, SaturatingProduct{});
  if (!fits<Widened<T>>(total))
    throw_overflow(sums ? "the sum" : "the product", io::type_of<Widened<T>>);
  return static_cast<Widened<T>>(total);
}

template <class T>
T extremum(Cube& cube, const io::Reader& input, Operation operation) {
  const io::Block<T> block = input.read<T>();
  return operation == Operation::min ? reduce(cube, block, highest<T>, min)
                                     : reduce(cube, block, lowest<T>, max);
}

void run(Cube& cube, const Arguments& arguments) {
  const Operation operation = operation_of(arguments);
  const bool selects = operation == Operation::min || operation == Operation::max;
  const io::Reader input = open(cube, arguments, "IN");
  if (selects && input.size() == 0) {
    throw Error{
        fmt::format("{} has no elements, so it has no {}", arguments["IN"], arguments["op"])};
  }

  const auto deliver_number = [&](auto number, io::Type type) {
    deliver(cube, arguments, std::span{&number, cube.rank() == 0 ? 1U : 0U},
            {.shape = io::Shape{}, .type = type});
  };
  with_arithmetic_type(input.type(), [&]<class T>(T) {
    if (selects) {
      deliver_number(extremum<T>(cube, input, operation), input.type());
    } else if constexpr (std::floating_point<T>) {
      deliver_number(float_total<T>(cube, input, operation), input.type());
    } else {
      deliver_number(integer_total<T>(cube, input, operation), io::type_of<Widened<T>>);
    }
  });
}

const Registration registration{{
    .name = "reduce",
    .summary = "The sum, product, minimum or maximum of an array",
    .operands = {"IN"},
    .options = {operation_option, column_option, output_option},
    .example = "mpirun -n 8 xorcube reduce heights.npy --op max",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
