#include <vector>

#include <xorcube/moments.hpp>

#include "higher_order.hpp"

namespace xorcube::cli {
namespace {

signal::MomentOptions options_of(const Arguments& arguments) {
  const auto order = number_option<std::int64_t>(arguments, "order");
  if (order < 1 || order > 4) {
    throw UsageError{fmt::format("--order takes 1, 2, 3 or 4, not {}", order)};
  }
  if (arguments.has("cumulants") && arguments.has("central")) {
    throw UsageError{"--cumulants and --central exclude each other"};
  }
  signal::MomentOptions options{.order = static_cast<int>(order),
                                .max_lag = count_option(arguments, "max-lag")};
  if (arguments.has("cumulants")) options.statistic = signal::Statistic::cumulants;
  if (arguments.has("central")) options.statistic = signal::Statistic::central_moments;
  read_estimator(arguments, options);
  return options;
}

void run(Cube& cube, const Arguments& arguments) {
  const signal::MomentOptions options = options_of(arguments);
  const bool packed = arguments.has("packed");
  const io::Reader input = open_signal(cube, arguments);
  // At order 2 the two forms are one, and this one takes no copy.
  const auto form = packed || options.order == 2 ? signal::Form::packed : signal::Form::dense;
  signal::require_room(cube, input.size(), options, form);
  const signal::Moments estimates = signal::moments(cube, input.read<double>(), options);

  if (form == signal::Form::packed) {
    const auto [values, runs] = estimates.share(options.order);
    std::vector<io::Slice> places;
    for (const signal::Run& run : runs) places.push_back({run.first, run.count});
    return deliver(cube, arguments, io::Elements{values}.scattered_to(places), {});
  }
  io::Block<double> block{cube, estimates.dense_block(options.order).count};
  estimates.unfold(cube, options.order, block);
  deliver(cube, arguments, block, {.shape = io::Shape(options.order - 1, estimates.max_lag() + 1)});
}

const Registration registration{{
    .name = "moments",
    .summary = "The moments or cumulants of a signal, up to order 4, at every lag",
    .operands = {"IN"},
    .options = with_shared_options(
        {{"order", "K", "1, 2, 3 or 4 (required)"},
         {"max-lag", "L", "the largest lag; one less than the samples unless given"},
         {"cumulants", nullptr, "cumulants, for which each segment loses its mean"},
         {"central", nullptr, "the moments of each segment less its mean"},
         {"packed", nullptr, "keep only the lags i1 >= i2 >= i3, in lexicographic order"}}),
    .example =
        "mpirun -n 8 xorcube moments signal.npy --order 4 --max-lag 63 --cumulants -o c4.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
