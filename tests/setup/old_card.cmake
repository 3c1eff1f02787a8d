# With an old card and a newer one, only `./course run --backend gpu` compiles for the old card.
cmake_minimum_required(VERSION 3.25.2)

# A script has no targets, and writes no recipe.
foreach(command add_library target_link_libraries target_compile_options file)
  function(${command})
  endfunction()
endforeach()

set(HOSTSIDE_GPU_ARCHITECTURES "61;70;75" CACHE STRING "")
set(recipe_toolkit_headers include)
include("${CMAKE_CURRENT_LIST_DIR}/../../common/build/DeviceCode.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../../common/build/AnswerRecipe.cmake")

function(expect_machine_code flags expected)
  string(REGEX MATCHALL "sm_[0-9]+" found "${${flags}}")
  if(NOT found STREQUAL expected)
    message(FATAL_ERROR "${flags} has machine code for ${found}, and not for ${expected}")
  endif()
endfunction()

expect_machine_code(HOSTSIDE_DEVICE_FLAGS sm_75)
expect_machine_code(compile_cu sm_75)
expect_machine_code(optimised_compile_cu "sm_75;sm_61;sm_70")
