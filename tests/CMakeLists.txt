find_package(GTest CONFIG REQUIRED)

add_subdirectory(clients)
add_subdirectory(engine)
add_subdirectory(plugins)
add_subdirectory(server)
add_subdirectory(storage)
