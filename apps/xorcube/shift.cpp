// Each rank reads what it will write, from where the rotation finds it, so nothing moves twice.
#include <algorithm>
#include <span>

#include "arrays.hpp"

namespace xorcube::cli {
namespace {

/// (index − distance) mod size
std::uint64_t source_of(std::uint64_t index, std::int64_t distance, std::uint64_t size) {
  if (size == 0) return 0;
  const std::int64_t remainder = distance % static_cast<std::int64_t>(size);
  return (index + (remainder < 0 ? -remainder : size - remainder)) % size;
}

void run(Cube& cube, const Arguments& arguments) {
  const auto distance = number_option<std::int64_t>(arguments, "by");
  const io::Reader input = open(cube, arguments, "IN");
  const io::Slice share = input.share();
  const std::uint64_t source = source_of(share.first, distance, input.size());
  const std::size_t before_the_end = std::min(share.count, input.size() - source);

  io::visit(input.type(), [&]<class T>(T) {
    io::Block<T> block{cube, share.count};
    input.read(source, std::span{block}.first(before_the_end));
    input.read(0, std::span{block}.subspan(before_the_end));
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
