include(Lessons)

# These helpers join the unit of their lesson's graders.
set_source_files_properties(09_host_threads/worker.cpp 10_overlap_and_graphs/graph_checks.cpp
  14_allocators/block_checks.cpp PROPERTIES UNITY_GROUP graders)

# A lesson is a folder here with at least one grader in it.
file(GLOB graders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*/*/grader.*")
list(TRANSFORM graders REPLACE "/.*" "" OUTPUT_VARIABLE lessons)
list(REMOVE_DUPLICATES lessons)
foreach(lesson IN LISTS lessons)
  hostside_add_lesson(${lesson})
endforeach()

add_library(hide_inspector MODULE EXCLUDE_FROM_ALL hide_inspector.cpp)
target_link_libraries(hide_inspector PRIVATE hostside_options)
hostside_build_for_tests(answers hide_inspector)
hostside_add_project_test(gpu_rehearsal LABEL answers COMMAND
  sh "${CMAKE_CURRENT_SOURCE_DIR}/rehearse_gpu.sh" "$<TARGET_FILE:course>"
  "${HOSTSIDE_SIMULATOR_DIR}" "$<TARGET_FILE:hide_inspector>")

hostside_add_project_test(earlier_step LABEL answers COMMAND
  sh "${CMAKE_CURRENT_SOURCE_DIR}/16_inference_engine/check_earlier_step.sh" "$<TARGET_FILE:course>")

set(check_quotes "${CMAKE_CURRENT_SOURCE_DIR}/13_profiling_and_debugging/check_quotes.sh")
hostside_add_project_test(quoted_recordings LABEL book COMMAND
  sh "${check_quotes}" docs/measurements/tools lessons/13_profiling_and_debugging)

# All that a new student waits for. The ./course script builds it in one go.
list(GET lessons 0 first_lesson)
add_custom_target(first_verdict)
add_dependencies(first_verdict simulator course grader_${first_lesson})
