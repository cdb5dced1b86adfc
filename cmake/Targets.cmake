# The kinds of target in this tree. Each takes SOURCES and DEPS.

function(maitre_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${MAITRE_WERROR}>:-Werror>)
endfunction()

# Headers are included by their path from the project's root, but that root is on no include path.
# A target gets a root with only its own folder in it, so it can include its own headers and those
# of its DEPS, and an include that points any other way does not compile.
function(maitre_see_own_folder target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / - name ${folder})
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  get_filename_component(parent ${root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# A static library. PRIVATE_DEPS are those that its headers do not show.
function(maitre_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS;PRIVATE_DEPS")
  add_library(${target} STATIC ${arg_SOURCES})
  maitre_see_own_folder(${target})
  target_link_libraries(${target} PUBLIC ${arg_DEPS} PRIVATE ${arg_PRIVATE_DEPS})
  maitre_warnings(${target})
endfunction()

# An installed program.
function(maitre_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS")
  add_executable(${target} ${arg_SOURCES})
  maitre_see_own_folder(${target})
  target_link_libraries(${target} PRIVATE ${arg_DEPS})
  maitre_warnings(${target})
  install(TARGETS ${target})
endfunction()

# A GoogleTest program. It runs as one CTest test, so that its cases can share a costly fixture.
function(maitre_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_DEPS} GTest::gmock GTest::gtest_main)
  target_compile_options(${target} PRIVATE -O0) # Tests take longer to optimise than to run.
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${target} COMMAND ${target} --gtest_brief=1)
  set_tests_properties(${target} PROPERTIES TIMEOUT 600)
endfunction()
