# find_package(Maitre) gives the header-only target Maitre::sdk, and maitre_add_plugin.
include(${CMAKE_CURRENT_LIST_DIR}/MaitreTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/MaitrePlugin.cmake)
