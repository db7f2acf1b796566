#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace xorcube::plot {

/// Rows of plain text, of which the first holds the headings.
using Table = std::vector<std::vector<std::string>>;

/// For a terminal. The first `word_columns` are aligned left, and the figures after them right.
std::string to_text(const Table& table, std::size_t word_columns = 1);

}  // namespace xorcube::plot
