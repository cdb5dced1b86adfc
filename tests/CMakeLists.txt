find_package(GTest CONFIG REQUIRED)

add_subdirectory(engine)
add_subdirectory(storage)
