set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The linker does not escape spaces in the dependency files that it writes. In a folder with a space
# every build would link again, and replace the simulator under tests that are running.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# hostside_glob(<result> <pattern>...): the files in order of the patterns. A new one is noticed.
macro(hostside_glob result)
  set(${result} "")
  foreach(pattern ${ARGN})
    file(GLOB matches CONFIGURE_DEPENDS "${pattern}")
    list(APPEND ${result} ${matches})
  endforeach()
endmacro()

set(HOSTSIDE_SANITIZER "" CACHE STRING "Build with -fsanitize=<this>: address or thread")
option(HOSTSIDE_WARNINGS_AS_ERRORS "Hold the project's own source to -Werror" ON)

# Every target of the project's own source links this. Students' files never do.
add_library(hostside_options INTERFACE)
target_include_directories(hostside_options INTERFACE "${PROJECT_SOURCE_DIR}")

set(host_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(HOSTSIDE_WARNINGS_AS_ERRORS)
  list(APPEND host_flags -Werror)
  target_compile_options(hostside_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
if(HOSTSIDE_SANITIZER)
  list(APPEND host_flags -fsanitize=${HOSTSIDE_SANITIZER} -g1 -fno-omit-frame-pointer)
  target_link_options(hostside_options INTERFACE -fsanitize=${HOSTSIDE_SANITIZER})
endif()
list(JOIN host_flags "," host_flags_for_nvcc)
target_compile_options(hostside_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_flags_for_nvcc}>")

# For the largest units. g++ then collects its garbage once at most, which saves a twelfth of its time
# and costs 0.3 GB.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(HOSTSIDE_LARGE_UNIT_FLAGS --param=ggc-min-heapsize=1048576)
endif()

# LD_LIBRARY_PATH picks the simulator, and it outranks DT_RUNPATH but not the older DT_RPATH.
target_link_options(hostside_options INTERFACE "LINKER:--enable-new-dtags")
