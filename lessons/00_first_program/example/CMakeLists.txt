cmake_minimum_required(VERSION 3.25)
project(squares LANGUAGES CXX CUDA)

add_executable(squares squares.cu)
set_target_properties(squares PROPERTIES
  CUDA_STANDARD 20
  CUDA_ARCHITECTURES 75
  CUDA_RUNTIME_LIBRARY Shared)
target_compile_options(squares PRIVATE -g -lineinfo)
target_link_options(squares PRIVATE LINKER:--enable-new-dtags)
