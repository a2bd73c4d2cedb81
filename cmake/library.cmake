# libosecpu, static and shared. The command and the unit tests link ose_core, where internal names are visible.
# Both libraries are that same code joined into one object, in which only the public names are still global.
file(STRINGS include/osecpu.h version_line REGEX "define OSE_VERSION ")
string(REGEX MATCH "([0-9]+\\.[0-9]+)\\.[0-9]+" ose_version "${version_line}")
set(ose_abi_version ${CMAKE_MATCH_1}) # the public structures may change with each minor version

set_target_properties(ose_base ose_core PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
# Names can be made local only in machine code, so a host's link-time optimisation stops at our door.
target_compile_options(ose_base PRIVATE -fno-lto)
target_compile_options(ose_core PRIVATE -fno-lto)

set(joined_object ${PROJECT_BINARY_DIR}/osecpu${CMAKE_C_OUTPUT_EXTENSION})
separate_arguments(target_flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
# The thunks of 32-bit x86 stay global, since the final link keeps one copy of each for the whole program.
add_custom_command(OUTPUT ${joined_object}
  COMMAND ${CMAKE_C_COMPILER} ${target_flags} -w -fno-sanitize=all -fno-lto -nostdlib -r -o ${joined_object}
    $<TARGET_OBJECTS:ose_core> $<TARGET_OBJECTS:ose_base>
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=ose_* --keep-global-symbol=__x86.get_pc_thunk.*
    ${joined_object}
  DEPENDS ose_core
  COMMENT "Joining the library"
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(ose_joined DEPENDS ${joined_object}) # or a parallel make would run the command twice

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(osecpu_${kind} ${type} ${joined_object})
  add_library(osecpu::${kind} ALIAS osecpu_${kind})
  add_dependencies(osecpu_${kind} ose_joined)
  set_target_properties(osecpu_${kind} PROPERTIES OUTPUT_NAME osecpu EXPORT_NAME ${kind} LINKER_LANGUAGE C)
  target_include_directories(osecpu_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
set_target_properties(osecpu_shared PROPERTIES VERSION ${ose_version} SOVERSION ${ose_abi_version})
