# A student's first verdict waits for this program, so it is one unit with what it stands on.
# -Og compiles as fast as -O0, and shortens each later grading.
hostside_glob(sources ../support/*.cpp ../course/*.cpp */*.cpp)
add_library(hostside_cli STATIC ${sources})
set_target_properties(hostside_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(hostside_cli PRIVATE -Og ${HOSTSIDE_LARGE_UNIT_FLAGS})
# Parts of the libraries that the course does not use.
target_compile_definitions(hostside_cli PUBLIC TOML_ENABLE_FORMATTERS=0 JSON_HAS_RANGES=0)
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
