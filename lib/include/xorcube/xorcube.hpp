// The whole core library.
#pragma once

#include <xorcube/cube.hpp>
#include <xorcube/sort.hpp>
#include <xorcube/together.hpp>
