# Writes recipe.json: how ./course compiles an answer. docs/grading.md describes the keys.
# Whoever includes this file sets the recipe_ variables, which say where things are.

# Unoptimised and with every frame kept, so that each finding names the right line.
set(answer_flags -O0 -g -fPIC -fvisibility=hidden -fno-gnu-unique -fno-optimize-sibling-calls
    -fstack-protector-strong ${HOSTSIDE_HOST_WATCH_FLAGS})

# Sets <prefix>compile_cpp and <prefix>compile_cu, with these flags for the host compiler.
function(hostside_compile_commands prefix)
  set(cpp "${recipe_cxx}" -std=c++20 ${ARGN} "-I${recipe_source_dir}")
  foreach(directory IN LISTS recipe_toolkit_headers)
    list(APPEND cpp -isystem "${directory}")
  endforeach()
  set(${prefix}compile_cpp "${cpp}" PARENT_SCOPE)

  list(TRANSFORM ARGN PREPEND "-Xcompiler=" OUTPUT_VARIABLE flags_for_nvcc)
  set(${prefix}compile_cu "${recipe_nvcc}" -ccbin "${recipe_cxx}" -std=c++20
      --extended-lambda ${HOSTSIDE_DEVICE_FLAGS} ${flags_for_nvcc} "-I${recipe_source_dir}"
      PARENT_SCOPE)
endfunction()

hostside_compile_commands("" ${answer_flags})
# For ./course run on a GPU, where a program may time itself.
hostside_compile_commands(optimised_ -O2 -g -fPIC -fno-optimize-sibling-calls)
list(APPEND optimised_compile_cu ${HOSTSIDE_OLD_CARD_FLAGS})

# g++ links device code too: without separate compilation, nvcc's own link step adds only time.
set(link "${recipe_cxx}" -shared -Wl,-z,defs -Wl,-Bsymbolic -Wl,--enable-new-dtags
    ${HOSTSIDE_HOST_WATCH_LINK_FLAGS})
# For each library that it might leave out, the linker first copies its whole table of symbols.
set(libraries "${recipe_hooks}" -Wl,--as-needed ${recipe_cuda_libraries} -Wl,--no-as-needed
    -Xlinker -rpath -Xlinker "${recipe_toolkit_libraries}" -pthread -ldl)

# Nothing in a program refers to the reporter, and only the loader knows where to find its libraries.
set(link_optimised_program "${recipe_cxx}" -pie -Wl,--enable-new-dtags
    -Wl,--allow-shlib-undefined -Wl,--no-as-needed
    "${recipe_reporter_dir}/$<TARGET_FILE_NAME:hostside_run_reporter>"
    -Xlinker -rpath -Xlinker "${recipe_reporter_dir}")
set(link_program ${link_optimised_program} ${HOSTSIDE_HOST_WATCH_LINK_FLAGS})

set(grader_dir "${recipe_build_dir}/graders")
set(cache_dir "${recipe_build_dir}/modules")
list(GET recipe_toolkit_headers 0 toolkit_headers)
set(built_with "${CMAKE_CXX_COMPILER}" "${CMAKE_CUDA_COMPILER}")

function(hostside_json_strings result)
  list(TRANSFORM ARGN REPLACE "([\\\\\"])" "\\\\\\1")
  list(JOIN ARGN "\", \"" joined)
  set(${result} "\"${joined}\"" PARENT_SCOPE)
endfunction()

foreach(name compile_cpp compile_cu link libraries optimised_compile_cpp optimised_compile_cu
        link_program link_optimised_program recipe_source_dir recipe_build_dir
        recipe_cmake recipe_ctest recipe_simulator_dir grader_dir cache_dir
        toolkit_headers built_with)
  hostside_json_strings(json_${name} ${${name}})
endforeach()

file(GENERATE OUTPUT "${recipe_file}" CONTENT "{
  \"source_dir\": ${json_recipe_source_dir},
  \"build_dir\": ${json_recipe_build_dir},
  \"cmake\": ${json_recipe_cmake},
  \"ctest\": ${json_recipe_ctest},
  \"compile_cpp\": [${json_compile_cpp}],
  \"compile_cu\": [${json_compile_cu}],
  \"link_module\": [${json_link}],
  \"libraries\": [${json_libraries}],
  \"optimised_compile_cpp\": [${json_optimised_compile_cpp}],
  \"optimised_compile_cu\": [${json_optimised_compile_cu}],
  \"link_program\": [${json_link_program}],
  \"link_optimised_program\": [${json_link_optimised_program}],
  \"simulator_dir\": ${json_recipe_simulator_dir},
  \"grader_dir\": ${json_grader_dir},
  \"cache_dir\": ${json_cache_dir},
  \"toolkit_headers\": ${json_toolkit_headers},
  \"built_with\": [${json_built_with}],
  \"compiler_versions\": \"g++ ${CMAKE_CXX_COMPILER_VERSION}, nvcc ${CMAKE_CUDA_COMPILER_VERSION}\",
  \"cuda_version\": \"${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}\"
}
")
