# build/bin/course builds this program when one of its commands is first used. It has two units of
# about the same size, for two cores.
hostside_glob(for_programs run/*.cpp timeline/*.cpp bench/*.cpp estimate/*.cpp profile/*.cpp)
hostside_glob(for_classes author/*.cpp commands/*.cpp submission/*.cpp teacher/*.cpp update/*.cpp)
if(NOT HOSTSIDE_COURSE)
  hostside_glob(for_classes commands/exec.cpp commands/profile.cpp commands/run.cpp submission/*.cpp)
endif()
set_source_files_properties(${for_programs} PROPERTIES UNITY_GROUP programs)
set_source_files_properties(${for_classes} PROPERTIES UNITY_GROUP classes)

add_library(hostside_tools STATIC ${for_programs} ${for_classes})
add_subdirectory(estimate)
set_target_properties(hostside_tools PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(hostside_tools PUBLIC hostside_cli PRIVATE cpptrace::cpptrace)
target_compile_options(hostside_tools PRIVATE -Og ${HOSTSIDE_LARGE_UNIT_FLAGS})

add_subdirectory(hostside)
if(NOT HOSTSIDE_COURSE)
  return()
endif()
target_link_libraries(hostside_tools PRIVATE tomlplusplus::tomlplusplus)

add_executable(course_tools main.cpp)
target_link_libraries(course_tools PRIVATE hostside_tools)
set_target_properties(course_tools PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
