#include "selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <concepts>

namespace xorcube::cli {

io::Reader open_labels(Cube& cube, const Arguments& arguments, std::string_view option,
                       const io::Reader& input) {
  io::Reader labels{cube, arguments[option]};
  if (labels.size() != input.size() && labels.shape().size() == 2) {
    labels = open(cube, arguments, option);
  }
  if (labels.size() != input.size()) {
    throw Error{fmt::format("the lengths differ: {} has {} elements and {} has {}",
                            arguments[option], labels.size(), arguments["IN"], input.size())};
  }
  if (!io::visit(labels.type(), []<class T>(T) { return std::integral<T>; })) {
    throw Error{fmt::format("--{} takes booleans or integers, but {} holds {}", option,
                            arguments[option], io::name_of(labels.type()))};
  }
  return labels;
}

io::Block<bool> read_flags(Cube& cube, const io::Reader& labels) {
  if (labels.type() == io::Type::boolean) return labels.read<bool>();
  io::Block<bool> flags{cube, labels.share().count};
  io::visit(labels.type(), [&]<class T>(T) {
    if constexpr (std::integral<T>) {
      std::ranges::transform(labels.read<T>(), flags.begin(), [](T label) { return label != 0; });
    }
  });
  return flags;
}

Origins::Origins(Cube& cube, const Arguments& arguments, std::size_t count)
    : wanted_{arguments.has("indices")}, indices_{cube, wanted_ ? count : 0} {
  require_separate_indices(arguments);
}

}  // namespace xorcube::cli
