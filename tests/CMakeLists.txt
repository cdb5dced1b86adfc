find_package(GTest CONFIG REQUIRED)

include_directories(${PROJECT_SOURCE_DIR}) # A test may include any header.

add_subdirectory(clients)
add_subdirectory(engine)
add_subdirectory(plugins)
add_subdirectory(server)
add_subdirectory(storage)

# These are built by scripts/fuzz.sh and out of the tree. This target only tells clang-tidy how.
file(GLOB fuzzers fuzz/*.cc)
add_library(built_elsewhere OBJECT EXCLUDE_FROM_ALL ${fuzzers}
            ${PROJECT_SOURCE_DIR}/plugins/example/mentions.cc)
target_link_libraries(built_elsewhere PRIVATE maitre_engine maitre_ingest)
