# Inside another project, by FetchContent or add_subdirectory: see docs/your-own-project.md.
if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  include("${CMAKE_CURRENT_LIST_DIR}/common/build/package/Subproject.cmake")
  return()
endif()

cmake_minimum_required(VERSION 3.25.2)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/common/build")

# Device code gets its -gencode flags from DeviceCode.cmake, the same ones as the student's files.
set(CMAKE_CUDA_ARCHITECTURES OFF)
# Finding nvcc already compiles a file with it. CMake's second trial would add two seconds.
set(CMAKE_CUDA_COMPILER_FORCED ON)
project(Hostside LANGUAGES CXX CUDA)

include(Dependencies)
include(CompilerOptions)
include(DeviceCode)
enable_testing()

add_subdirectory(common/sim)
# Ninja starts units of equal rank in this order. A long one that starts last leaves a core idle.
add_subdirectory(common/cli)
add_subdirectory(common/grading)
add_subdirectory(common/tools)
include(package/Install)
if(HOSTSIDE_COURSE)
  add_subdirectory(common/book)
  add_subdirectory(tests)
endif()
