# A student's first verdict waits for this program, and the program spends its life waiting for
# compilers. So it is built for compile time: unoptimised, and as one unit with what it stands on.
hostside_glob(sources ../support/*.cpp ../course/*.cpp */*.cpp)
add_library(hostside_cli STATIC ${sources})
set_target_properties(hostside_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(hostside_cli PUBLIC -O0 PRIVATE ${HOSTSIDE_LARGE_UNIT_FLAGS})
target_link_libraries(hostside_cli
  PUBLIC hostside_options fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE cpptrace::cpptrace ${CMAKE_DL_LIBS})

if(NOT HOSTSIDE_COURSE)
  # Only exercises are described in TOML.
  set_source_files_properties(../support/toml_table.cpp ../course/exercise.cpp
                              PROPERTIES HEADER_FILE_ONLY ON)
  return()
endif()
target_link_libraries(hostside_cli PRIVATE tomlplusplus::tomlplusplus)

add_executable(course main.cpp)
target_link_libraries(course PRIVATE hostside_cli)
set_target_properties(course PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
