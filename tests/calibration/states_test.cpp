// How the model's benchmark follows a machine that changes, on a made-up one.
#include <gmock/gmock.h>

#include "calibrations.hpp"
#include "support/cube_test.hpp"

namespace xorcube::bench {
namespace {

using testing::ElementsAre;

XORCUBE_CUBE_SUITE(States);

/// Its calibrations record its slowness as γ.
struct FickleMachine {
  Instruments instruments() {
    return {[this] {
              return Gauge{1, slowness};
            },
            [this] {
              Calibration calibration{.profile = {.gamma = slowness}};
              ++calibrations;
              slowness *= drift;
              return calibration;
            }};
  }

  double slowness = 1;
  double drift = 1;  ///< during each calibration
  int calibrations = 0;
};

TEST_P(States, ATimingIsRepeatedInTheNewStateAndOldStatesAreRemembered) {
  FickleMachine machine;
  Calibrations calibrations{cube, machine.instruments()};
  std::vector<double> used;
  const auto time_while_changing_to = [&](double slowness) {
    used.clear();
    calibrations.in_one_state([&](State& state) {
      used.push_back(state.cube.settings().profile.gamma);
      machine.slowness = slowness;
    });
    return used;
  };
  EXPECT_THAT(time_while_changing_to(1.1), ElementsAre(1));
  EXPECT_THAT(time_while_changing_to(3), ElementsAre(1, 3));
  EXPECT_THAT(time_while_changing_to(1), ElementsAre(3, 1));
  EXPECT_EQ(machine.calibrations, 2);
  EXPECT_TRUE(calibrations.steadiness().met());
}

TEST_P(States, AMachineThatNeverSettlesIsTimedAnywayAndReported) {
  FickleMachine machine{.drift = 2};
  Calibrations calibrations{cube, machine.instruments()};
  int timings = 0;
  calibrations.in_one_state([&](State&) { ++timings; });
  EXPECT_EQ(timings, 1);
  EXPECT_EQ(machine.calibrations, 6);
  EXPECT_FALSE(calibrations.steadiness().met());
}

}  // namespace
}  // namespace xorcube::bench
