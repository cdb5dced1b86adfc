add_executable(write-features write_features.cc)
target_link_libraries(write-features PRIVATE maitre_engine maitre_ingest)
target_compile_definitions(write-features PRIVATE
                           BUILT_IN_PLUGINS="${PROJECT_BINARY_DIR}/${MAITRE_PLUGIN_DIR}")
set_target_properties(write-features PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
maitre_warnings(write-features)

add_executable(load load.cc)
target_link_libraries(load PRIVATE maitre_services)
set_target_properties(load PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
maitre_warnings(load)
