xorcube_parallel_test(calibration calibrate_test.cpp)

# These work on made-up measurements, so one process is enough.
xorcube_serial_test(calibration_analysis analysis_test.cpp)
target_link_libraries(test_calibration_analysis PRIVATE xorcube_parallel)

if(XORCUBE_BUILD_APPS)
  target_sources(test_calibration PRIVATE
    states_test.cpp ${PROJECT_SOURCE_DIR}/apps/bench/calibrations.cpp)
  target_include_directories(test_calibration PRIVATE ${PROJECT_SOURCE_DIR}/apps/bench)

  # Runs `xorcube calibrate`, whose output must match a pattern.
  function(calibrate_command_test name ranks pattern)
    xorcube_mpirun_test(calibration.${name} ${ranks} $<TARGET_FILE:xorcube-command> calibrate ${ARGN})
    set_tests_properties(calibration.${name} PROPERTIES PASS_REGULAR_EXPRESSION ${pattern})
  endfunction()

  calibrate_command_test(one_rank 1 "xorcube: .*needs two ranks")
  calibrate_command_test(same_file 2 "xorcube: .*name the same file" -o p.json --report ./p.json)
  calibrate_command_test(profile_to_a_missing_folder 2 "xorcube: .*missing/p.json" -o missing/p.json)
  # These also show that calibration ignores a profile that is not there.
  set_property(TEST calibration.profile_to_a_missing_folder calibration.one_rank
    APPEND PROPERTY ENVIRONMENT XORCUBE_PROFILE=absent.json)
endif()
