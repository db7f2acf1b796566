#include "plot/table.hpp"

#include <algorithm>

#include "plot/svg.hpp"

namespace xorcube::plot {

std::string to_text(const Table& table, std::size_t word_columns) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], count_characters(row[i]));
    }
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - count_characters(row[i]), ' ');
      text += (i < word_columns ? row[i] + padding : padding + row[i]) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace xorcube::plot
