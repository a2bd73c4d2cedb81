# The osecpu command. Without libpng it writes only PPM frames, and without SDL2 it only runs headless.
# Both are loaded on first use, to keep start-up short, so the build needs only their headers.
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c src/cli/debug/*.c src/host/*.c
  src/host/${ose_system}/*.c)
list(FILTER command_sources EXCLUDE REGEX "/(main|(editor|screen|png_file)_[a-z0-9]+)\\.c$")
add_library(ose_command STATIC ${command_sources})
target_include_directories(ose_command PUBLIC src)
find_package(Threads REQUIRED)
target_link_libraries(ose_command PUBLIC ose_core Threads::Threads ${CMAKE_DL_LIBS})
add_executable(osecpu src/cli/main.c) # the fuzz targets link to all the rest
target_link_libraries(osecpu PRIVATE ose_command)

# Windows has its own window, PNG encoder and line editing. The stack is as large as on Linux.
if(WIN32)
  target_sources(ose_command PRIVATE src/host/screen_win32.c src/host/png_file_win32.c src/cli/editor_none.c)
  target_sources(osecpu PRIVATE src/cli/osecpu.rc)
  set_property(SOURCE src/cli/osecpu.rc PROPERTY OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/osecpu.manifest)
  target_link_libraries(ose_command PRIVATE pthread)
  target_link_options(osecpu PRIVATE LINKER:--stack,0x800000)
  # Debian's winpthreads is built for msvcrt, which has another name for setjmp.
  target_link_options(osecpu PRIVATE LINKER:--undefined=__intrinsic_setjmpex,--defsym=_setjmp=__intrinsic_setjmpex)
  return()
endif()

find_package(PNG 1.6)
if(PNG_FOUND)
  target_sources(ose_command PRIVATE src/host/png_file_libpng.c)
  target_include_directories(ose_command SYSTEM PRIVATE ${PNG_INCLUDE_DIRS})
else()
  target_sources(ose_command PRIVATE src/host/png_file_none.c)
endif()

# Without libedit the repl and the debugger read plain lines. It is loaded by the name that a link would record.
find_path(EDIT_INCLUDE_DIR histedit.h)
find_library(EDIT_LIBRARY edit)
if(EDIT_INCLUDE_DIR AND EDIT_LIBRARY)
  file(REAL_PATH ${EDIT_LIBRARY} edit_file)
  string(REGEX MATCH "libedit\\.(so\\.[0-9]+|.*)" edit_name ${edit_file})
  target_sources(ose_command PRIVATE src/cli/editor_libedit.c)
  set_property(SOURCE src/cli/editor_libedit.c PROPERTY COMPILE_DEFINITIONS EDIT_LIBRARY="${edit_name}")
  target_include_directories(ose_command SYSTEM PRIVATE ${EDIT_INCLUDE_DIR})
else()
  target_sources(ose_command PRIVATE src/cli/editor_none.c)
endif()

find_package(SDL2 QUIET)
if(SDL2_FOUND)
  target_sources(ose_command PRIVATE src/host/screen_sdl.c)
  target_include_directories(ose_command SYSTEM PRIVATE ${SDL2_INCLUDE_DIRS})
else()
  message(STATUS "Could NOT find SDL2, so osecpu will have no window")
  target_sources(ose_command PRIVATE src/host/screen_none.c)
endif()
