#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include <xorcube/io/records.hpp>
#include <xorcube/sort.hpp>

#include "arrays.hpp"

namespace xorcube::cli {
namespace {

/// Sorting nothing tries the name before a large file has been read for it.
void require_known(Cube& cube, Options options) {
  try {
    stable_sort(cube, std::span<int>{}, options);
  } catch (const Error& error) {
    throw UsageError{error.what()};
  }
}

void sort_numbers(Cube& cube, const Arguments& arguments, Options options) {
  const io::Reader input = open(cube, arguments, "IN");
  with_arithmetic_type(input.type(), [&]<class T>(T) {
    io::Block<T> block = input.read<T>();
    io::Block<std::uint64_t> indices{cube, arguments.has("indices") ? block.size() : 0};
    const auto sort_by = [&](auto compare) {
      if (!arguments.has("indices")) return stable_sort(cube, block, compare, options);
      sort_with_indices(cube, block, indices, compare, {}, options);
    };
    arguments.has("descending") ? sort_by(std::ranges::greater{}) : sort_by(std::ranges::less{});
    deliver_with_indices(cube, arguments, indices,
                         [&] { deliver(cube, arguments, block, {.type = input.type()}); });
  });
}

std::vector<io::Field> keys_of(const io::RecordFormat& format, const Arguments& arguments) {
  const std::optional<std::string> names = arguments.find("key");
  if (!names) return format.fields;
  // A name may itself hold a comma.
  if (names->empty() || std::ranges::count(format.fields, *names, &io::Field::name) != 0) {
    return {format.field(*names, arguments["IN"])};
  }
  std::vector<io::Field> keys;
  for (const auto name : std::views::split(*names, ',')) {
    keys.push_back(format.field({name.begin(), name.end()}, arguments["IN"]));
  }
  return keys;
}

void sort_records(Cube& cube, const Arguments& arguments, const io::RecordFormat& format,
                  Options options) {
  const std::vector<io::Field> keys = keys_of(format, arguments);
  // Printing none tries the fields before the work is done.
  if (!arguments.has("output")) io::print_records(cube, stdout, format, {});

  io::Block<std::byte> records = io::read_records(cube, arguments["IN"]);
  const auto indices =
      io::sort_records(cube, format, records, keys, arguments.has("descending"), options);
  deliver_with_indices(cube, arguments, indices, [&] {
    if (arguments.has("output")) {
      io::write_records(cube, arguments["output"], format, records, output_is_an_input(arguments));
    } else {
      io::print_records(cube, stdout, format, records);
    }
  });
}

void run(Cube& cube, const Arguments& arguments) {
  const std::string algorithm = arguments.find("algorithm").value_or("");
  const Options options{.algorithm = algorithm};
  if (!algorithm.empty()) require_known(cube, options);
  if (arguments.has("key") && arguments.has("column")) {
    throw UsageError{"--key sorts whole records and --column one field alone; give one of them"};
  }
  require_separate_indices(arguments);

  const auto format =
      arguments.has("column") ? std::nullopt : io::record_format(cube, arguments["IN"]);
  if (format) return sort_records(cube, arguments, *format, options);
  if (arguments.has("key")) {
    throw Error{fmt::format("{} holds numbers, and --key needs records", arguments["IN"])};
  }
  sort_numbers(cube, arguments, options);
}

const Registration registration{{
    .name = "sort",
    .summary = "An array of numbers or records in order, with any NaNs last",
    .operands = {"IN"},
    .options = {{"descending", nullptr, "put the largest first"},
                {"key", "FIELD,...", "sort records by these fields instead of all"},
                {"indices", "FILE", "also write where each element began, as numpy.argsort"},
                {"algorithm", "NAME", "bitonic, odd-even, splitters, radix or quicksort"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube sort events.npy --key time -o sorted.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
