# The osecpu command. Without libpng it writes only PPM frames, and without SDL2 it only runs headless.
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c src/host/*.c)
list(FILTER command_sources EXCLUDE REGEX "/screen_[a-z]+\\.c$")
add_executable(osecpu ${command_sources})
target_include_directories(osecpu PRIVATE src)
find_package(Threads REQUIRED)
target_link_libraries(osecpu PRIVATE ose_core Threads::Threads)

find_package(PNG)
if(PNG_FOUND)
  target_compile_definitions(osecpu PRIVATE OSE_WITH_PNG)
  target_link_libraries(osecpu PRIVATE PNG::PNG)
endif()

# Only SDL2's headers are needed: the library is loaded when a window opens.
find_package(SDL2 QUIET)
if(SDL2_FOUND)
  target_sources(osecpu PRIVATE src/host/screen_sdl.c)
  target_include_directories(osecpu SYSTEM PRIVATE ${SDL2_INCLUDE_DIRS})
  target_link_libraries(osecpu PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "Could NOT find SDL2, so osecpu will have no window")
  target_sources(osecpu PRIVATE src/host/screen_none.c)
endif()
