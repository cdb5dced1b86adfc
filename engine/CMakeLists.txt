add_subdirectory(records)
add_subdirectory(sample)
add_subdirectory(ingest)
