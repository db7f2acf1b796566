find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

add_subdirectory(bench)
add_subdirectory(xorcube)
add_subdirectory(examples)
