#include <fmt/format.h>

#include <optional>

#include <xorcube/recurrence.hpp>

#include "arrays.hpp"

namespace xorcube::cli {
namespace {

/// --column applies to A as well, unless A already has one coefficient for each step.
io::Reader open_coefficients(Cube& cube, const Arguments& arguments, const io::Reader& b) {
  io::Reader a{cube, arguments["a"]};
  if (a.size() != b.size() && a.shape().size() == 2) a = open(cube, arguments, "a");
  if (a.size() != b.size()) {
    throw Error{fmt::format("the lengths differ: {} has {} elements and {} has {}", arguments["a"],
                            a.size(), arguments["B"], b.size())};
  }
  return a;
}

/// NumPy's promotion, except that integers alone give float64, as in scipy.signal.lfilter.
io::Type result_type(io::Type a, io::Type b) {
  if (io::kind_of(a) == 'f' || io::kind_of(b) == 'f') {
    for (const io::Type type : {io::Type::float16, io::Type::float32}) {
      if (io::widens(a, type) && io::widens(b, type)) return type;
    }
  }
  return io::Type::float64;
}

void run(Cube& cube, const Arguments& arguments) {
  const std::optional<double> constant = to_number<double>(arguments["a"]);
  const double x0 = arguments.has("x0") ? number_option<double>(arguments, "x0") : 0;
  const io::Reader b = open(cube, arguments, "B");
  std::optional<io::Reader> a;
  if (!constant) a = open_coefficients(cube, arguments, b);

  const io::Type type = result_type(a ? a->type() : b.type(), b.type());
  const auto solve = [&]<class T>(T start) {
    io::Block<T> x = b.read<T>();
    if (constant) {
      solve_recurrence(cube, static_cast<T>(*constant), x, start, x);
    } else {
      solve_recurrence(cube, a->read<T>(), x, start, x);
    }
    deliver(cube, arguments, x, {.type = type});
  };
  if (type == io::Type::float64) {
    solve(x0);
  } else {
    solve(static_cast<float>(x0));
  }
}

const Registration registration{{
    .name = "recurrence",
    .summary = "The solution of x[i] = a[i]*x[i-1] + b[i]",
    .operands = {"B"},
    .options = {{"a", "A", "one number, or a file with one for each step (required)"},
                {"x0", "V", "x[-1]; 0 unless given"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube recurrence deposits.npy --a 1.004 --x0 -250 -o balance.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
