# Builds the text of the guest library into the compiler.
file(GLOB stdlib_sources CONFIGURE_DEPENDS stdlib/*.ask)
set(stdlib_folder ${PROJECT_BINARY_DIR}/stdlib)
set(stdlib_script ${PROJECT_SOURCE_DIR}/cmake/stdlib_index.cmake)

add_custom_command(OUTPUT ${stdlib_folder}/stdlib.i
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${stdlib_sources}" -DOUTPUT=${stdlib_folder}/stdlib.i -P ${stdlib_script}
  DEPENDS ${stdlib_sources} ${stdlib_script}
  COMMENT "Indexing the guest library"
  VERBATIM)
target_sources(ose_core PRIVATE ${stdlib_folder}/stdlib.i)
set_property(SOURCE src/aska/library.c APPEND PROPERTY INCLUDE_DIRECTORIES ${stdlib_folder})
