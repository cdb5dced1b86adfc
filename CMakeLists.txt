cmake_minimum_required(VERSION 3.22)
project(Maitre VERSION 0.2.0 LANGUAGES C CXX)

option(MAITRE_TESTS "Build the tests" ON)
option(MAITRE_WERROR "Treat compiler warnings in the source as errors" OFF)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

find_package(PkgConfig REQUIRED)
find_package(gRPC CONFIG REQUIRED) # First, since it may bring a Protobuf package of its own.
find_package(Protobuf REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(TBB CONFIG REQUIRED)

add_subdirectory(base)
add_subdirectory(protos)
add_subdirectory(api)
add_subdirectory(plugins)
add_subdirectory(engine)
add_subdirectory(clients)
add_subdirectory(storage)
add_subdirectory(server)
add_subdirectory(packaging)

if(MAITRE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
