# osecpu-mini: the loader, the verifier and the runtime, with src/mini in the place of all that they would
# otherwise bring in. Its sizes rest on link-time optimisation.
file(GLOB mini_own_sources CONFIGURE_DEPENDS src/mini/*.c)
file(GLOB mini_sources CONFIGURE_DEPENDS src/pack/expand*.c)
macro(add_to_mini folder)
  foreach(name ${ARGN})
    list(APPEND mini_sources src/${folder}/${name}.c)
  endforeach()
endmacro()
add_to_mini(base arena memory task)
add_to_mini(bytecode instruction module nibbles operand read types verify)
add_to_mini(pack format unpack)
add_to_mini(runtime access api api_arguments api_draw api_text canvas console font frames heap lenient linkage
  machine step step_float step_integer step_memory step_pointer storage trap written)
add_to_mini(host files headless image option_values png_file_none)
add_to_mini(host/${ose_system} files process signals streams)

add_executable(osecpu-mini EXCLUDE_FROM_ALL ${mini_own_sources} ${mini_sources})
target_include_directories(osecpu-mini PRIVATE include src)

set(mini_flags -Os -flto -fno-pie -fno-plt -fno-asynchronous-unwind-tables -fno-stack-protector -fno-strict-aliasing)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  # Each of these passes makes like code look unlike, and so compress worse.
  list(APPEND mini_flags -Oz -flto-partition=one -fno-schedule-insns2 -fno-caller-saves -fno-if-conversion
    -fno-tree-dominator-opts -fno-move-loop-invariants -fno-partial-inlining)
  set(mini_start_up -nostartfiles -l:crt1.o) # nothing here has a constructor
  if(is_x86)
    list(APPEND mini_flags -mtune=k8) # keeps to fewer forms of each operation
  endif()
endif()
target_compile_options(osecpu-mini PRIVATE ${mini_flags})
target_link_options(osecpu-mini PRIVATE ${mini_flags} ${mini_start_up} -no-pie
  LINKER:--gc-sections,--build-id=none,-z,noseparate-code,-z,norelro)
add_custom_command(TARGET osecpu-mini POST_BUILD
  COMMAND ${CMAKE_STRIP} -R .comment -R .note.* -R .eh_frame* $<TARGET_FILE:osecpu-mini> VERBATIM)

# clang-tidy does not know GCC's options, so it is shown the files through a target that has none.
set_target_properties(osecpu-mini PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(ose_mini_for_lint OBJECT EXCLUDE_FROM_ALL ${mini_own_sources})
target_include_directories(ose_mini_for_lint PRIVATE include src)
