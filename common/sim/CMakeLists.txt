# A student's first verdict waits for this build. Most of its time goes to the standard library's
# templates, which each unit compiles again. So the sources are joined into as few units as can be.

# hostside_add_simulator_unit(<name> <optimisation flags> <source>...)
function(hostside_add_simulator_unit name flags)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC hostside_options fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${name} SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/api")
  # Arithmetic must round exactly as its instruction says.
  target_compile_options(${name} PRIVATE ${flags} -fno-semantic-interposition -ffp-contract=off
                         ${HOSTSIDE_LARGE_UNIT_FLAGS})
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# What runs for each instruction and each access of a kernel.
hostside_glob(inner_loops exec/block.cpp exec/run/*.cpp
  exec/decode/arithmetic.cpp exec/decode/asynchronous.cpp exec/decode/bit.cpp
  exec/decode/comparison.cpp exec/decode/conversion.cpp exec/decode/float*.cpp
  exec/decode/integer_lanes.cpp
  device/address_resolver.cpp device/global_memory.cpp device/resident_block.cpp
  checks/block_order.cpp checks/block_races.cpp checks/kernel_meter.cpp checks/shadow.cpp)
hostside_glob(driver ptx/*.cpp exec/*.cpp exec/*/*.cpp device/*.cpp checks/*.cpp api/*.cpp
  api/driver/*.cpp api/nvtx/*.cpp)
# printf and malloc are too rare in a kernel to repay the compiler's time.
list(REMOVE_ITEM inner_loops "${CMAKE_CURRENT_SOURCE_DIR}/exec/run/library.cpp")
list(REMOVE_ITEM driver ${inner_loops})
hostside_glob(runtime api/runtime/*.cpp)

hostside_add_simulator_unit(hostside_driver -Og ${driver})
target_link_libraries(hostside_driver PUBLIC hostside_lz4 hostside_zstd)
hostside_add_simulator_unit(hostside_inner_loops
  "-O2;-fvect-cost-model=dynamic;-fno-math-errno;-fvisibility=hidden" ${inner_loops})
hostside_add_simulator_unit(hostside_runtime -O0 ${runtime})

add_subdirectory(api)
add_subdirectory(host_watch)
