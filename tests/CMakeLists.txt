find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(capstone REQUIRED IMPORTED_TARGET capstone)
pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmp)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC ose_core PkgConfig::cmocka)

# Each unit/NAME_test.c is one cmocka program, run from this folder.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug) # the JIT's checkers come with assertions
  list(FILTER unit_tests EXCLUDE REGEX "/checkers_test\\.c$")
endif()
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support PkgConfig::capstone PkgConfig::gmp Threads::Threads m)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

# Each back end's encoder is tested on every host, so the other one's test brings its own sources.
foreach(back_end x64 a64)
  if(NOT back_end STREQUAL ose_back_end)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/jit/${back_end}/*.c)
    target_sources(${back_end}_test PRIVATE ${sources})
  endif()
endforeach()

# A short run of `make compare`.
set_target_properties(compare_engines PROPERTIES EXCLUDE_FROM_ALL OFF)
add_test(NAME compare_engines COMMAND compare_engines 0 5000)

# Each command/test_NAME.py is one unittest module that drives the built programs as a user would.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB command_tests CONFIGURE_DEPENDS command/test_*.py)
foreach(source ${command_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/command)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT OSE_BUILD=${PROJECT_BINARY_DIR})
endforeach()

# Every conformance case, in both engines. One form is enough for the levels in between.
set(levels_ask 1,2,3,4,5)
set(levels_ose 2,5)
set(levels_built 2,5)
set(levels_packed 2,5)
foreach(form ask ose built packed)
  add_test(NAME conformance_${form} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_conformance.py
    "'$<TARGET_FILE:osecpu>'" ${CMAKE_CURRENT_SOURCE_DIR}/conformance --forms ${form} --levels ${levels_${form}})
endforeach()

# Packing takes most of this one's time, so it runs each case once.
add_test(NAME conformance_repacked COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_conformance.py
  "'$<TARGET_FILE:osecpu>'" ${CMAKE_CURRENT_SOURCE_DIR}/conformance --forms repacked --engines jit)

# Built with the tests so that it keeps compiling; tools/train/train.sh runs it.
add_executable(train ${PROJECT_SOURCE_DIR}/tools/train/train.c)
target_include_directories(train PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(train PRIVATE ose_core m)

# The guide's example, which command/test_limits.py runs.
set(guide ${PROJECT_SOURCE_DIR}/docs/embedding.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${guide})
file(READ ${guide} guide_text)
string(REGEX MATCH "```c\n([^`]*)```" unused "${guide_text}")
file(CONFIGURE OUTPUT embedding_guide.c CONTENT "@CMAKE_MATCH_1@" @ONLY)
add_executable(embedding_guide ${CMAKE_CURRENT_BINARY_DIR}/embedding_guide.c)
target_link_libraries(embedding_guide PRIVATE ose_core)

# The embedding example, which command/test_filter.py runs. Like any host, it has only the public names.
find_package(PNG 1.6 REQUIRED)
add_executable(filter ${PROJECT_SOURCE_DIR}/examples/embed/filter.c)
target_link_libraries(filter PRIVATE osecpu::shared PNG::PNG)
