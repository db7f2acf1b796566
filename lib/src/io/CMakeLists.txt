# Sees only the core's public headers, as any other user of it does.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(xorcube_io SHARED ${sources})
add_library(xorcube::io ALIAS xorcube_io)
set_target_properties(xorcube_io PROPERTIES EXPORT_NAME io
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(xorcube_io PUBLIC xorcube::xorcube PRIVATE fmt::fmt)
