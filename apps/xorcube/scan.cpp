#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <optional>

#include <xorcube/recurrence.hpp>
#include <xorcube/redistribute.hpp>
#include <xorcube/scan.hpp>
#include <xorcube/together.hpp>

#include "operation.hpp"
#include "selection.hpp"

namespace xorcube::cli {
namespace {

/// Each member function returns this rank's block of one kind of scan.
struct Scanner {
  Cube& cube;
  const io::Reader& input;
  bool exclusive;
  std::optional<Flags> segments;

  template <class T, class Op>
  io::Block<T> scanned(io::Block<T> block, T identity, Op op) const {
    if (exclusive) {
      exclusive_scan(cube, block, block, identity, op, {segments});
    } else {
      inclusive_scan(cube, block, block, op, {segments});
    }
    return block;
  }

  template <class T>
  io::Block<T> extrema(Operation operation) const {
    return operation == Operation::min ? scanned(input.read<T>(), highest<T>, min)
                                       : scanned(input.read<T>(), lowest<T>, max);
  }

  template <std::floating_point T>
  io::Block<T> totals(Operation operation) const {
    io::Block<T> block = input.read<T>();
    if (operation == Operation::sum) return scanned(std::move(block), T{0}, std::plus{});
    if (segments) return scanned(std::move(block), T{1}, std::multiplies{});

    // As a recurrence, which goes on as the serial loop does once a result is out of range.
    if (exclusive) {
      cyclic_shift(cube, block, block, 1);
      if (cube.rank() == 0 && !block.empty()) block[0] = 1;
    }
    io::Block<T> zeros{cube, block.size()};
    std::ranges::fill(zeros, -T{0});
    solve_recurrence(cube, block, zeros, 1, block);
    return block;
  }

  template <std::integral T>
  io::Block<T> totals(Operation operation) const {
    io::Block<T> block = input.read<T>();
    if (operation == Operation::sum) {
      if (!sums_surely_fit(input)) require_no_overflow(block, 0, std::plus{});
      return scanned(std::move(block), T{0}, std::plus{});
    }
    require_no_overflow(block, 1, SaturatingProduct{});
    return scanned(std::move(block), T{1}, std::multiplies{});
  }

 private:
  /// The library's integers wrap, which gives the true result wherever that fits.
  template <class T, class ExactOp>
  void require_no_overflow(const io::Block<T>& block, Int128 identity, ExactOp op) const {
    struct Tail {
      Int128 total;  // of the last segment
      bool restarts;
    };
    const auto join = [op](const Tail& left, const Tail& right) {
      return right.restarts ? right : Tail{op(left.total, right.total), left.restarts};
    };
    const auto starts = [&](std::size_t i) { return segments && (*segments)[i] != 0; };
    Tail own{identity, false};
    for (std::size_t i = 0; i < block.size(); ++i) own = join(own, {block[i], starts(i)});

    Int128 total = cube.exscan(own, Tail{identity, false}, join).total;
    fail_together(cube, [&] {
      for (std::size_t i = 0; i < block.size(); ++i) {
        const Int128 before = starts(i) ? identity : total;
        total = op(before, block[i]);
        if (!fits<T>(exclusive ? before : total)) {
          throw_overflow(fmt::format("element {} of the scan", input.share().first + i),
                         io::type_of<T>);
        }
      }
    });
  }
};

void run(Cube& cube, const Arguments& arguments) {
  const Operation operation = operation_of(arguments);
  const io::Reader input = open(cube, arguments, "IN");
  std::optional<io::Block<bool>> flags;
  if (arguments.has("segments")) {
    flags = read_flags(cube, open_labels(cube, arguments, "segments", input));
  }
  const Scanner scanner{cube, input, arguments.has("exclusive"),
                        flags ? std::optional<Flags>{*flags} : std::nullopt};
  with_arithmetic_type(input.type(), [&]<class T>(T) {
    if (operation == Operation::min || operation == Operation::max) {
      deliver(cube, arguments, scanner.extrema<T>(operation), {.type = input.type()});
    } else if constexpr (std::floating_point<T>) {
      deliver(cube, arguments, scanner.totals<T>(operation), {.type = input.type()});
    } else {
      deliver(cube, arguments, scanner.totals<Widened<T>>(operation), {});
    }
  });
}

const Registration registration{{
    .name = "scan",
    .summary = "The running sum, product, minimum or maximum of an array",
    .operands = {"IN"},
    .options = {operation_option,
                {"exclusive", nullptr, "start from the identity and leave each element itself out"},
                {"segments", "FLAGS",
                 "start afresh at each element whose flag in this file is true"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube scan lengths.npy --exclusive -o offsets.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
