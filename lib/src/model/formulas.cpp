#include "model/formulas.hpp"

#include <array>

#include "model/fft_cost.hpp"
#include "model/moments_cost.hpp"
#include "model/sort_cost.hpp"

namespace xorcube {
namespace {

constexpr double one_double = sizeof(double);

/// n/p + τ·log p
double sum(const PaperCube& cube, double block) {
  return cube.local("reduce", block, 1) + cube.collective(Operation::allreduce, one_double);
}

double exact_sum(const PaperCube& cube, double block) {
  constexpr double accumulator = 70 * one_double;
  return cube.local("exact_sum", block, 3) +
         cube.collective(Operation::allreduce, accumulator, Freedom::reorder);
}

/// Several ranks read their blocks twice, which bounds the efficiency at any size.
double scan(const PaperCube& cube, double block) {
  const double summary = cube.size() > 1 ? cube.local("reduce", block, 1) : 0;
  return summary + cube.sweep(one_double) + cube.local("scan", block, 2);
}

/// By a block or more, so that every element changes its rank. The ranks first find their offsets.
double shift(const PaperCube& cube, double block) {
  if (cube.size() == 1) return cube.local("copy", block, 2);
  return cube.collective(Operation::allreduce, 5 * one_double) +
         cube.collective(Operation::scan, 2 * one_double) +
         cube.collective(Operation::shift, block);
}

/// No element leaves its rank. The ranks agree to start, and find their offsets.
double compact(const PaperCube& cube, double block) {
  return cube.local("compact", block, 2) + cube.collective(Operation::allreduce, 4 * one_double) +
         cube.collective(Operation::exscan, 2 * one_double);
}

/// In two at random. Each rank learns the layout and its pieces, and sends half to each of two.
double split(const PaperCube& cube, double block) {
  const double grouping = 2 * cube.local("compact", block, 2);
  if (cube.size() == 1) return grouping + cube.local("copy", block, 2);
  return grouping + 3 * cube.collective(Operation::allreduce, 4 * one_double) +
         2 * cube.collective(Operation::exscan, 2 * one_double) +
         cube.collective(Operation::allgather, one_double) +
         cube.collective(Operation::alltoall, one_double) +
         2 * cube.collective(Operation::shift, block / 2);
}

/// One rank makes both passes too. The ranks compare their arguments, and later vote on whether the
/// blocks may be solved apart.
double recurrence(const PaperCube& cube, double block) {
  return cube.local("recurrence", block, 4) + cube.sweep(6 * one_double) +
         2 * cube.collective(Operation::allreduce, 4 * one_double);
}

/// Of order 8, whose summary is 8 × 10 pairs of doubles. All ranks get the final state.
double filter(const PaperCube& cube, double block) {
  return cube.local("filter", block, 8) + cube.sweep(160 * one_double) +
         4 * cube.collective(Operation::allreduce, 2 * one_double) +
         cube.collective(Operation::broadcast, 8 * one_double);
}

/// The blocks merge up a tree, and the unknowns at their ends come down it.
double tridiagonal(const PaperCube& cube, double block) {
  return cube.local("tridiagonal", block, 40) +
         cube.collective(Operation::reduce, 10 * one_double) +
         cube.collective(Operation::broadcast, 2 * one_double) +
         3 * cube.collective(Operation::allreduce, 2 * one_double) +
         2 * cube.collective(Operation::scan, 2 * one_double);
}

/// By the algorithm that the cube would choose.
double sort(const PaperCube& cube, double block) {
  const SortPrices prices{[&](const Traffic& traffic) { return cube.seconds(traffic); },
                          cube.profile()};
  const SortLoad load{.placement = &cube.placement(),
                      .total = block / one_double * cube.size(),
                      .largest_block = block / one_double};
  return sort_cost(prices, choose_sort(prices, load), load).seconds();
}

constexpr std::array formulas{
    Formula{"sum", sum},                  //
    Formula{"reduce", sum},               //
    Formula{"exact_sum", exact_sum},      //
    Formula{"scan", scan},                //
    Formula{"shift", shift},              //
    Formula{"compact", compact},          //
    Formula{"split", split},              //
    Formula{"sort", sort},                //
    Formula{"recurrence", recurrence},    //
    Formula{"filter", filter},            //
    Formula{"tridiagonal", tridiagonal},  //
    Formula{"fft", fft_seconds},          //
    Formula{"moments", moments_seconds},  //
};

}  // namespace

std::span<const Formula> all_formulas() { return formulas; }

}  // namespace xorcube
