#pragma once

#include <cstddef>

namespace xorcube::test {

/// How often this thread has called operator new, in a program that includes allocations.cpp.
std::size_t allocations();

}  // namespace xorcube::test
