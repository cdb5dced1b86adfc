# The Python package, laid out in the build tree as it is installed.
set(MAITRE_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that can import google.protobuf")
set(packages lib/python3/dist-packages)
set(built ${PROJECT_BINARY_DIR}/${packages})

file(GLOB sources CONFIGURE_DEPENDS src/maitre/*.py src/maitre/py.typed)
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/protos/maitre/v1/*.proto)
add_custom_command(
  OUTPUT ${built}/maitre/_services.py
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${built}/maitre
  COMMAND ${CMAKE_COMMAND} -E env PROTOC=$<TARGET_FILE:protobuf::protoc>
          ${MAITRE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${built}
  COMMAND ${CMAKE_COMMAND} -E copy ${sources} ${built}/maitre
  DEPENDS generate.py ${sources} ${protos})
add_custom_target(maitre_python ALL DEPENDS ${built}/maitre/_services.py)

install(DIRECTORY ${built}/maitre DESTINATION ${packages} PATTERN __pycache__ EXCLUDE)
