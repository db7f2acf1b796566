file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(xorcube-command ${sources})
set_target_properties(xorcube-command PROPERTIES OUTPUT_NAME xorcube)
target_compile_definitions(xorcube-command PRIVATE XORCUBE_VERSION="${PROJECT_VERSION}")
target_link_libraries(xorcube-command PRIVATE
  xorcube::signal xorcube::io Boost::program_options fmt::fmt)
