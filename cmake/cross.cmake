# The toolchain of `make cross`: Debian's cross compiler for OSE_CPU, linking statically against libc alone.
set(CMAKE_SYSTEM_NAME Linux)
string(REPLACE i386 i686 CMAKE_SYSTEM_PROCESSOR ${OSE_CPU})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES OSE_CPU)
set(CMAKE_C_COMPILER ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu-gcc)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)

# A static program cannot load libpng, SDL2 or libedit, so it must not find the build machine's.
set(CMAKE_FIND_ROOT_PATH /usr/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
