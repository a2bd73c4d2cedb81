cmake_minimum_required(VERSION 3.21)
project(osecpu C)

# Inside another project we add only the libraries. They follow its build type, and are optimised if it has none.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Contraction would make float results depend on the host. Without errno, a square root needs no libm.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)

file(GLOB base_sources CONFIGURE_DEPENDS src/base/*.c)
add_library(ose_base OBJECT ${base_sources})
target_include_directories(ose_base PUBLIC include src)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
  src/bytecode/*.c src/pack/*.c src/front/*.c src/aska/*.c src/runtime/*.c src/interp/*.c src/jit/*.c src/embed/*.c
  src/essen/*.c src/snapshot/*.c)
add_library(ose_core STATIC ${core_sources} $<TARGET_OBJECTS:ose_base>)
target_include_directories(ose_core PUBLIC include PRIVATE src)

include(cmake/osegen.cmake)
include(cmake/interp.cmake)
include(cmake/stdlib.cmake)
include(cmake/library.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(cmake/command.cmake)
include(cmake/install.cmake)

option(OSE_TESTS "Build the tests" OFF)
if(OSE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
