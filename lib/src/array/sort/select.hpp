#pragma once

#include <cstddef>
#include <span>

#include <xorcube/select.hpp>

#include "array/layout.hpp"

namespace xorcube::sorting {

/// As `nth_elements`, once all ranks have agreed on the arguments and the places are in range.
void select(Cube& cube, const std::byte* elements, const Layout& layout,
            const detail::Ordering& ordering, Places places, std::byte* out);

}  // namespace xorcube::sorting
