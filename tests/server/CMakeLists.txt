maitre_test(server_test
  SOURCES capacity_test.cc loaded_models_test.cc recent_cache_test.cc small_writes_test.cc
  DEPS maitre_server maitre_database_fixture)

# The tests of LoadedModels again, under ThreadSanitizer, for .ci/run. Only the files that share
# state between threads are compiled again.
add_executable(loaded_models_tsan EXCLUDE_FROM_ALL loaded_models_test.cc mutex_for_tsan.cc
               ${PROJECT_SOURCE_DIR}/server/serving/loaded_models.cc
               ${PROJECT_SOURCE_DIR}/server/serving/serving_policy.cc)
target_link_libraries(loaded_models_tsan PRIVATE maitre_server GTest::gmock GTest::gtest_main)
target_compile_options(loaded_models_tsan PRIVATE -O0 -g1 -fsanitize=thread)
target_link_options(loaded_models_tsan PRIVATE -fsanitize=thread)
set_target_properties(loaded_models_tsan PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

maitre_add_plugin(troubled troubled_plugin.cc)

# Plugins that tests put into a folder while a server runs.
maitre_add_plugin(latecomer latecomer_plugin.cc)
maitre_add_plugin(latecomer_2 latecomer_plugin.cc)
target_compile_definitions(latecomer PRIVATE EDITION=1)
target_compile_definitions(latecomer_2 PRIVATE EDITION=2)
maitre_add_plugin(aborting aborting_plugin.cc)
maitre_add_plugin(hanging hanging_plugin.cc)
foreach(plugin latecomer latecomer_2 aborting hanging)
  target_compile_options(${plugin} PRIVATE -O0)
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY arrivals)
endforeach()
