# maitre_messages needs only protobuf, so the engine and storage can use it; maitre_services adds
# the gRPC stubs.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

# Compiles the messages of ROOT/NAME.proto for each NAME into a static library or, given GRPC, its
# stubs. Those need the library of the messages too.
function(maitre_proto_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GRPC" "ROOT" "NAMES")
  set(kind pb)
  set(flags --cpp_out=${generated})
  if(arg_GRPC)
    set(kind grpc.pb)
    set(flags --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  set(sources)
  foreach(name IN LISTS arg_NAMES)
    set(outputs ${generated}/${name}.${kind}.cc ${generated}/${name}.${kind}.h)
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND protobuf::protoc -I${arg_ROOT} ${flags} ${arg_ROOT}/${name}.proto
      DEPENDS ${arg_ROOT}/${name}.proto)
    list(APPEND sources ${outputs})
  endforeach()
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} SYSTEM PUBLIC ${generated})
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
  if(arg_GRPC)
    target_link_libraries(${target} PUBLIC gRPC::grpc++)
    target_compile_options(${target} PRIVATE -O1) # Glue, which -O2 only makes slower to build.
  endif()
endfunction()

set(messages audit browse dataset layout operation prediction recipe recommendation records results
             study)
set(services dataset_service learning_service prediction_service removal_service result_service)
list(TRANSFORM messages PREPEND maitre/v1/)
list(TRANSFORM services PREPEND maitre/v1/)
maitre_proto_library(maitre_messages ROOT ${CMAKE_CURRENT_SOURCE_DIR} NAMES ${messages} ${services})

maitre_proto_library(maitre_services GRPC ROOT ${CMAKE_CURRENT_SOURCE_DIR} NAMES ${services})
target_link_libraries(maitre_services PUBLIC maitre_messages)

# The messages of gRPC's standard health service, for reflection to describe.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS ${CMAKE_SYSTEM_PREFIX_PATH}
          PATH_SUFFIXES share/grpc-proto REQUIRED)
maitre_proto_library(maitre_health_messages ROOT ${GRPC_PROTO_DIR} NAMES grpc/health/v1/health)

set(reflection grpc/reflection/v1/reflection grpc/reflection/v1alpha/reflection)
maitre_proto_library(maitre_reflection_messages ROOT ${GRPC_PROTO_DIR} NAMES ${reflection})
