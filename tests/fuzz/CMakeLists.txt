# The fuzz targets. With OSE_FUZZ, libFuzzer drives them; otherwise replay.c does, for command/test_fuzz.py.
if(OSE_FUZZ)
  set(driver libfuzzer.c)
  set(driver_library -fsanitize=fuzzer)
  # The predictor's branches follow hashes, so covering them would only slow the fuzzer and mislead it.
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/pack/predictor.c TARGET_DIRECTORY ose_core APPEND
    PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
else()
  set(driver replay.c)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fuzz)
include_directories(.. ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

add_library(fuzz_support STATIC exercise.c target.c trial.c ../support/stored.c)

add_executable(fuzz_library library_targets.c ${driver})
target_link_libraries(fuzz_library PRIVATE fuzz_support ose_core ${driver_library})

add_executable(fuzz_command command_targets.c debugger_target.c ${driver})
target_compile_definitions(fuzz_command PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_command PRIVATE fuzz_support ose_command ${driver_library})
target_link_options(fuzz_command PRIVATE LINKER:--wrap=complain)

list(FILTER osegen_sources EXCLUDE REGEX "/main\\.c$")
add_executable(fuzz_osegen osegen_targets.c ${driver} ${osegen_sources})
target_include_directories(fuzz_osegen PRIVATE ${PROJECT_SOURCE_DIR}/tools/osegen)
target_link_libraries(fuzz_osegen PRIVATE fuzz_support ose_base m ${driver_library})

add_executable(make_seeds make_seeds.c)
target_link_libraries(make_seeds PRIVATE fuzz_support ose_command)
