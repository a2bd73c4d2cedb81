# Generates the interpreter's instruction bodies with osegen.
option(OSE_SWITCH_DISPATCH "Dispatch with a switch, as compilers without computed goto do" OFF)
option(OSE_SUPERINSTRUCTIONS "Give the interpreter its superinstructions: faster, but larger" ON)
option(OSE_COUNT_INSTRUCTIONS "Count what the interpreter runs, for tools/superinstructions" OFF)
set(OSE_OSEGEN osegen CACHE STRING "For a cross build, the full path of an osegen that runs on this machine")

set(interp_folder ${PROJECT_BINARY_DIR}/interp)
set(interp_engine ${PROJECT_SOURCE_DIR}/src/interp/engine.c)
set(interp_definitions ${PROJECT_SOURCE_DIR}/src/interp/instructions.vmg)
if(OSE_SUPERINSTRUCTIONS AND NOT OSE_COUNT_INSTRUCTIONS)
  list(APPEND interp_definitions ${PROJECT_SOURCE_DIR}/src/interp/superinstructions.vmg)
endif()
set(interp_generated vm labels peephole gen disasm profile)
list(TRANSFORM interp_generated REPLACE ".+" "${interp_folder}/interp-\\0.i")

file(MAKE_DIRECTORY ${interp_folder})
add_custom_command(OUTPUT ${interp_generated} ${interp_folder}/interp.vmg
  COMMAND ${CMAKE_COMMAND} -E cat ${interp_definitions} > interp.vmg
  COMMAND ${OSE_OSEGEN} interp.vmg
  DEPENDS ${OSE_OSEGEN} ${interp_definitions}
  WORKING_DIRECTORY ${interp_folder}
  COMMENT "Generating the interpreter")
target_sources(ose_core PRIVATE ${interp_generated})
target_include_directories(ose_core PRIVATE ${interp_folder})

if(OSE_SWITCH_DISPATCH)
  set_property(SOURCE ${interp_engine} APPEND PROPERTY COMPILE_DEFINITIONS OSE_SWITCH_DISPATCH)
endif()
if(OSE_COUNT_INSTRUCTIONS)
  set_property(SOURCE ${interp_engine} APPEND PROPERTY COMPILE_DEFINITIONS OSE_COUNT_INSTRUCTIONS)
  target_sources(ose_core PRIVATE ${PROJECT_SOURCE_DIR}/tools/superinstructions/count.c)
endif()

# Otherwise GCC pairs up stores whose fields are next read one at a time.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set_property(SOURCE ${interp_engine} src/interp/views.c src/embed/running.c src/runtime/heap.c
    src/runtime/step_integer.c src/runtime/step_wide.c APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
endif()

# Optimising one huge function that is full of sanitiser checks or counters takes minutes.
if(CMAKE_C_FLAGS MATCHES "-fsanitize|-fcoverage-mapping")
  set_property(SOURCE ${interp_engine} APPEND PROPERTY COMPILE_OPTIONS -O0)
endif()
