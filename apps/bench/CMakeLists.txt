file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(xorcube-bench ${sources})
target_link_libraries(xorcube-bench PRIVATE
  xorcube::xorcube Boost::program_options fmt::fmt hwy::hwy hwy::hwy_contrib
  nlohmann_json::nlohmann_json)
