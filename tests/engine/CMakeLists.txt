add_subdirectory(records)
add_subdirectory(sample)
