add_subdirectory(cli)
add_subdirectory(dashboard)
add_subdirectory(python)
