#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <complex>
#include <optional>
#include <ranges>
#include <vector>

#include <xorcube/recurrence.hpp>

#include "arrays.hpp"
#include "recurrence_types.hpp"

namespace xorcube::cli {
namespace {

using Numbers = std::vector<std::complex<double>>;

/// As Python writes them: 2, 0.5j, 1-2j or (1-2j).
std::optional<std::complex<double>> to_complex(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j')) return to_number<double>(text);
  text.remove_suffix(1);
  for (std::size_t cut = 0; cut < text.size(); ++cut) {
    if (cut > 0 && text[cut] != '+' && text[cut] != '-') continue;
    const auto real = cut == 0 ? 0 : to_number<double>(text.substr(0, cut));
    const auto imaginary = to_number<double>(text.substr(cut));
    if (real && imaginary) return std::complex{*real, *imaginary};
  }
  return std::nullopt;
}

/// Empty unless the whole text is numbers with commas between them.
Numbers to_numbers(std::string_view text) {
  Numbers numbers;
  for (const auto word : std::views::split(text, ',')) {
    const auto number = to_complex({word.begin(), word.end()});
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

template <class T>
std::vector<T> converted(const Numbers& numbers) {
  std::vector<T> result;
  for (const std::complex<double> number : numbers) {
    if constexpr (io::Complex<T>) {
      result.emplace_back(number);
    } else {
      result.push_back(static_cast<T>(number.real()));
    }
  }
  return result;
}

/// The coefficients: numbers for all steps, or a file with `order` for each.
struct Factors {
  Numbers constants;
  std::optional<io::Reader> file;
  std::size_t order;
};

/// --column applies to A as well, unless A already has one coefficient for each step.
Factors first_order(Cube& cube, const Arguments& arguments, const io::Reader& b) {
  if (const auto constant = to_complex(arguments["a"])) return {{*constant}, std::nullopt, 1};
  io::Reader a{cube, arguments["a"]};
  if (a.size() != b.size() && a.shape().size() == 2) a = open(cube, arguments, "a");
  if (a.size() != b.size()) {
    throw Error{fmt::format("the lengths differ: {} has {} elements and {} has {}", arguments["a"],
                            a.size(), arguments["B"], b.size())};
  }
  return {{}, std::move(a), 1};
}

Factors any_order(Cube& cube, const Arguments& arguments, const io::Reader& b) {
  const std::string& text = arguments["coefficients"];
  if (const Numbers constants = to_numbers(text); !constants.empty()) {
    return {constants, std::nullopt, constants.size()};
  }
  if (!text.ends_with(".npy")) {
    throw UsageError{fmt::format("--coefficients takes numbers or a .npy file, not '{}'", text)};
  }
  io::Reader table{cube, text};
  const io::Shape shape = table.shape();
  if (shape.size() != 2 || shape[0] != b.size() || shape[1] == 0) {
    throw Error{fmt::format("{} has the shape ({}), but it needs a row for each of the {} steps",
                            text, fmt::join(shape, ", "), b.size())};
  }
  return {{}, std::move(table), shape[1]};
}

/// Zeros stand for those not given.
Numbers initial_values(const Arguments& arguments, std::size_t order) {
  const char* const name = arguments.has("x0") ? "x0" : "initial";
  const std::string text = arguments.find(name).value_or("0");
  Numbers values = to_numbers(text);
  if (values.empty() || values.size() > order) {
    throw UsageError{fmt::format("--{} takes {}, not '{}'", name,
                                 order == 1 ? "a number" : fmt::format("up to {} numbers", order),
                                 text)};
  }
  values.resize(order);
  return values;
}

void run(Cube& cube, const Arguments& arguments) {
  if (arguments.has("a") == arguments.has("coefficients")) {
    throw UsageError{"either --a or --coefficients is required"};
  }
  if (arguments.has("x0") && arguments.has("initial")) {
    throw UsageError{"--x0 and --initial exclude each other"};
  }
  const io::Reader b = open(cube, arguments, "B");
  const Factors a =
      arguments.has("a") ? first_order(cube, arguments, b) : any_order(cube, arguments, b);
  const Numbers initial = initial_values(arguments, a.order);

  // As in NumPy, a number on the command line can make the result complex but not more precise.
  io::Type type = inexact_type({b.type(), a.file ? a.file->type() : b.type()});
  const auto is_complex = [](std::complex<double> number) { return number.imag() != 0; };
  if (std::ranges::any_of(a.constants, is_complex) || std::ranges::any_of(initial, is_complex)) {
    type = inexact_type({type, io::Type::complex64});
  }

  with_inexact_type(type, [&]<class T>(T) {
    io::Block<T> x = b.read<T>();
    if (a.file) {
      io::Block<T> rows{cube, x.size() * a.order};
      a.file->read(b.share().first * a.order, rows);
      solve_recurrence(cube, per_step(rows), x, converted<T>(initial), x);
    } else {
      solve_recurrence(cube, constant(converted<T>(a.constants)), x, converted<T>(initial), x);
    }
    deliver(cube, arguments, x, {.type = type});
  });
}

const Registration registration{{
    .name = "recurrence",
    .summary = "The solution of x[i] = a[i]*x[i-1] + b[i], or of a higher order",
    .operands = {"B"},
    .options = {{"a", "A", "one number, or a file with one for each step"},
                {"x0", "V", "x[-1]; 0 unless given"},
                {"coefficients", "C1,C2,...",
                 "the factors of x[i-1], x[i-2], ..., or a .npy file with a row for each step"},
                {"initial", "X1,X2,...", "x[-1], x[-2], ...; 0 unless given"},
                column_option,
                output_option},
    .example = "mpirun -n 8 xorcube recurrence deposits.npy --a 1.004 --x0 -250 -o balance.npy",
    .run = run,
}};

}  // namespace
}  // namespace xorcube::cli
