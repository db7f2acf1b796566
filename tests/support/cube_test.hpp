// The fixture for tests that run on real ranks, once per transport.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include <xorcube/cube.hpp>

namespace xorcube::test {

class CubeTest : public testing::TestWithParam<Transport> {
 protected:
  Cube cube{MPI_COMM_WORLD, Settings{.transport = GetParam()}};
};

/// Declares a suite of TEST_P cases that have a `cube`.
#define XORCUBE_CUBE_SUITE(Suite)                                                                 \
  using Suite = ::xorcube::test::CubeTest; /* NOLINT(bugprone-macro-parentheses) */               \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                               \
                           testing::Values(::xorcube::Transport::shm, ::xorcube::Transport::mpi), \
                           [](const auto& test) { return std::string{name_of(test.param)}; })

}  // namespace xorcube::test
