#pragma once

#include <gtest/gtest.h>

#include "kernels/targets.hpp"

#include <hwy/targets.h>

namespace xorcube::test {

/// Calls `check` once for each instruction set that this processor has, with Highway held to it.
template <class Check>
void on_each_target(Check check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace xorcube::test
