# Most of a grader's compile time goes to Catch2 and the standard library, so a lesson's graders
# are one unit. Only a grader with a namespace of its own joins it. The names in any other could
# clash, so it is compiled alone.
function(hostside_group_graders folder)
  file(GLOB graders "${folder}/*/grader.cpp")
  foreach(grader IN LISTS graders)
    cmake_path(GET grader PARENT_PATH exercise)
    cmake_path(GET exercise FILENAME exercise)
    file(STRINGS "${grader}" own_namespace REGEX "^namespace hostside::grading::${exercise}_grader ")
    if(own_namespace)
      set_source_files_properties("${grader}" PROPERTIES UNITY_GROUP graders)
    endif()
  endforeach()
endfunction()

# hostside_add_grader(<lesson> <folder>): one Catch2 binary from the graders under <folder>.
function(hostside_add_grader lesson folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.cu" "${folder}/*/*.cpp"
       "${folder}/*/*.cu")
  add_executable(grader_${lesson} ${sources})
  # Whole, because nothing refers to the reporter. And after the graders' own objects, so that the
  # linker keeps their copies of std::atomic, which tell the simulator of each use.
  target_link_libraries(grader_${lesson} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,hostside_grading>"
                        hostside_thread_order)
  hostside_group_graders("${folder}")
  set_target_properties(grader_${lesson} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    OUTPUT_NAME "${lesson}" RUNTIME_OUTPUT_DIRECTORY "${HOSTSIDE_GRADER_DIR}" LINKER_LANGUAGE CXX)
  # The CUDA libraries must be loaded even by a grader that leaves every call to the answer.
  target_link_options(grader_${lesson} PRIVATE "LINKER:--no-as-needed")
endfunction()

# hostside_add_lesson(<lesson>): its grader, a test for each exercise, and the graders' own tests.
function(hostside_add_lesson lesson)
  hostside_add_grader(${lesson} "${PROJECT_SOURCE_DIR}/tests/lessons/${lesson}")

  set(solution_dir "${PROJECT_SOURCE_DIR}/solutions/${lesson}")
  set(lesson_dir "${PROJECT_SOURCE_DIR}/lessons/${lesson}")
  file(GLOB solutions CONFIGURE_DEPENDS "${solution_dir}/*.cpp" "${solution_dir}/*.cu")
  # Not watched, and no hidden files: an editor's lock file must not set off a new configure.
  file(GLOB starters "${lesson_dir}/[a-z]*.cpp" "${lesson_dir}/[a-z]*.cu"
       "${lesson_dir}/example/[a-z]*.cu")

  # Never built, since ./course compiles answers. It lists them in compile_commands.json.
  if(solutions OR starters)
    add_library(sources_${lesson} OBJECT EXCLUDE_FROM_ALL ${solutions} ${starters})
    target_include_directories(sources_${lesson} PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(sources_${lesson} PRIVATE hostside_cuda_program)
    target_compile_options(sources_${lesson} PRIVATE
      "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>")
  endif()

  foreach(solution IN LISTS solutions)
    cmake_path(GET solution STEM exercise)
    add_test(NAME ${lesson}/${exercise} COMMAND course grade ${lesson}/${exercise})
    set_tests_properties(${lesson}/${exercise} PROPERTIES LABELS exercise)
  endforeach()

  hostside_add_project_test(verify_${lesson} LABEL graders COMMAND course verify ${lesson} --quick)
  hostside_add_project_test(answers_${lesson} LABEL answers TIMEOUT 1800
                            COMMAND course verify ${lesson})
endfunction()
