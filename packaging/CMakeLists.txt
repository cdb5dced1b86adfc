# What is installed beside the programs, plugins, SDK and Python package, and the .deb of it all.

# These keep their places relative to one another, as the manual and the examples refer to them.
foreach(folder docs protos clients/examples plugins/example)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/
          DESTINATION ${CMAKE_INSTALL_DATADIR}/maitre/${folder}
          PATTERN node_modules EXCLUDE PATTERN __pycache__ EXCLUDE
          REGEX "protos/(CMakeLists.txt|[^/]*\\.(h|cc))$" EXCLUDE
          PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                   WORLD_READ WORLD_EXECUTE)
endforeach()
install(FILES ../README.md ../CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/maitre)
install(FILES maitre.service maitre-retrain@.service maitre-retrain@.timer maitre-sync@.service
              maitre-sync@.timer
        DESTINATION lib/systemd/system)
configure_file(maitre-sync ${PROJECT_BINARY_DIR}/bin/maitre-sync COPYONLY)
install(PROGRAMS maitre-sync TYPE BIN)
install(FILES sysusers.conf DESTINATION lib/sysusers.d RENAME maitre.conf)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME maitre)
set(CPACK_PACKAGE_CONTACT "The Maitre project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "learns tastes and opening hours from restaurant reviews")
set(CPACK_PACKAGE_DESCRIPTION
"A gRPC server that learns where a person will like to eat and when a restaurant
is open, with its command line, plugins, plugin SDK and Python client.
The manual is in /usr/share/maitre/docs.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "postgresql, systemd-standalone-sysusers | systemd-sysusers, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-grpcio, python3-protobuf")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA CONFIGURE_DEPENDS debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
