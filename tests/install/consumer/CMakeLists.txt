cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(xorcube 0.1 REQUIRED COMPONENTS signal io)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE xorcube::xorcube xorcube::signal xorcube::io)
