# Another project, which finds osecpu installed or, given REPOSITORY, fetches it.
cmake_minimum_required(VERSION 3.21)
project(host C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(osecpu GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(osecpu)
else()
  find_package(osecpu 0.1 REQUIRED)
endif()

foreach(kind static shared)
  add_executable(host_${kind} host.c)
  target_link_libraries(host_${kind} PRIVATE osecpu::${kind})
endforeach()
