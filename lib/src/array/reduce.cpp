#include <xorcube/reduce.hpp>

#include <functional>

#include "array/block_scanner.hpp"
#include "kernels/exact_sum.hpp"

namespace xorcube::detail {
namespace {

template <class T>
T rounded_sum(Cube& cube, std::span<const T> in) {
  kernels::LongAccumulator own;
  kernels::add_exactly(own, in);
  kernels::LongAccumulator all;
  cube.allreduce(own.words(), all.words(), std::plus{});
  return all.rounded<T>();
}

}  // namespace

void fold_block(const BlockLoops& loops, InputBlock in, void* total) {
  array::BlockScanner{loops}.fold(in, total);
}

void append_state(const BlockLoops& loops, void* left, const void* right) {
  array::BlockScanner{loops}.combine(left, right);
}

void reduce_floating_product(Cube& cube, const BlockLoops& loops, InputBlock in, void* init) {
  const array::BlockScanner scanner{loops};
  kernels::Gain gain;
  scanner.summarise(in, &gain);
  gain = cube.allreduce(gain, std::multiplies{});
  scanner.resume(init, init, &gain);
}

float exact_sum(Cube& cube, std::span<const float> in) { return rounded_sum(cube, in); }
double exact_sum(Cube& cube, std::span<const double> in) { return rounded_sum(cube, in); }

}  // namespace xorcube::detail
