#include <xorcube/shift.hpp>

#include "arrays.hpp"

namespace xorcube::cli {
namespace {

void run(Cube& cube, const Arguments& arguments) {
  const auto distance = number_option<std::int64_t>(arguments, "by");
  const io::Reader input = open(cube, arguments, "IN");
  io::visit(input.type(), [&]<class T>(T) {
    io::Block<T> block = input.read<T>();
    cyclic_shift(cube, block, block, distance);
    deliver(cube, arguments, block, {.shape = input.shape()});
  });
}

const Registration registration{{
    .name = "shift",
    .summary = "An array rotated, as by numpy.roll",
    .operands = {"IN"},
    .options = {{"by", "K", "move element i to i + K; K may be negative (required)"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube shift signal.npy --by -100 -o advanced.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
