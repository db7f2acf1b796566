// The whole core library.
#pragma once

#include <xorcube/calibrate.hpp>
#include <xorcube/cube.hpp>
#include <xorcube/embedding.hpp>
#include <xorcube/explain.hpp>
#include <xorcube/extrema.hpp>
#include <xorcube/filter.hpp>
#include <xorcube/halo.hpp>
#include <xorcube/mesh.hpp>
#include <xorcube/mpi_library.hpp>
#include <xorcube/normal.hpp>
#include <xorcube/partition.hpp>
#include <xorcube/predict.hpp>
#include <xorcube/recurrence.hpp>
#include <xorcube/redistribute.hpp>
#include <xorcube/reduce.hpp>
#include <xorcube/scan.hpp>
#include <xorcube/select.hpp>
#include <xorcube/semiring.hpp>
#include <xorcube/sight.hpp>
#include <xorcube/sort.hpp>
#include <xorcube/take.hpp>
#include <xorcube/together.hpp>
#include <xorcube/tridiagonal.hpp>
