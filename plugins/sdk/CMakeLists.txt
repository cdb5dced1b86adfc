add_library(maitre_sdk INTERFACE)
add_library(Maitre::sdk ALIAS maitre_sdk)
set_target_properties(maitre_sdk PROPERTIES EXPORT_NAME sdk)
target_compile_features(maitre_sdk INTERFACE cxx_std_20)
target_include_directories(maitre_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(MaitrePlugin.cmake)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/Maitre)
install(DIRECTORY include/maitre TYPE INCLUDE COMPONENT sdk)
install(TARGETS maitre_sdk EXPORT MaitreTargets COMPONENT sdk)
install(EXPORT MaitreTargets NAMESPACE Maitre:: DESTINATION ${package_dir} COMPONENT sdk)

# The build tree holds the package too, so find_package finds it beside any maitre on PATH.
set(built ${PROJECT_BINARY_DIR}/${package_dir})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${built}/MaitreConfigVersion.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
export(EXPORT MaitreTargets NAMESPACE Maitre:: FILE ${built}/MaitreTargets.cmake)
configure_file(MaitreConfig.cmake ${built} COPYONLY)
configure_file(MaitrePlugin.cmake ${built} COPYONLY)
install(FILES MaitreConfig.cmake MaitrePlugin.cmake ${built}/MaitreConfigVersion.cmake
        DESTINATION ${package_dir} COMPONENT sdk)
