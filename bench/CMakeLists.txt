maitre_library(maitre_driver SOURCES driver.cc DEPS maitre_engine PRIVATE_DEPS maitre_ingest)
target_compile_definitions(maitre_driver PRIVATE
                           BUILT_IN_PLUGINS="${PROJECT_BINARY_DIR}/${MAITRE_PLUGIN_DIR}")

foreach(source time_components time_hours time_taste write_features)
  string(REPLACE _ - program ${source})
  add_executable(${program} ${source}.cc)
  target_link_libraries(${program} PRIVATE maitre_driver)
  add_dependencies(${program} maitre_plugins)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  maitre_warnings(${program})
endforeach()
find_library(LINEAR_LIBRARY linear REQUIRED)
target_link_libraries(time-hours PRIVATE ${LINEAR_LIBRARY})

add_executable(load load.cc)
target_link_libraries(load PRIVATE maitre_services absl::synchronization)
set_target_properties(load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
maitre_warnings(load)
