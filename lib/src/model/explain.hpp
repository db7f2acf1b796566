#pragma once

#include <xorcube/explain.hpp>

#include "model/paper_cube.hpp"

namespace xorcube {

/// `where` describes the cube's machine in the title.
Explanation explain(const PaperCube& cube, std::string_view where, std::string_view operation,
                    std::size_t bytes, const ExplainOptions& options);

}  // namespace xorcube
