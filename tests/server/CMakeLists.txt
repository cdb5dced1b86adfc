maitre_test(caches_test SOURCES caches_test.cc DEPS maitre_records)
maitre_test(capacity_test
  SOURCES capacity_test.cc ${PROJECT_SOURCE_DIR}/server/operations/capacity.cc
          ${PROJECT_SOURCE_DIR}/server/operations/core_sharing.cc
  DEPS maitre_database_fixture)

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
