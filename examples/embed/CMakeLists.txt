# Builds the example against an installed osecpu.
cmake_minimum_required(VERSION 3.21)
project(filter C)

find_package(osecpu 0.1 REQUIRED)
find_package(PNG 1.6 REQUIRED)
add_executable(filter filter.c)
target_link_libraries(filter PRIVATE osecpu::static PNG::PNG)
