#include <set>

#include "google/protobuf/descriptor.pb.h"
#include "grpc/reflection/v1/reflection.pb.h"
#include "server/rpc/services.h"

namespace maitre {
namespace {

using google::protobuf::DescriptorPool;
using google::protobuf::FileDescriptor;
// Version v1alpha has the same messages under other names.
using Request = grpc::reflection::v1::ServerReflectionRequest;
using Response = grpc::reflection::v1::ServerReflectionResponse;

// Adds a file and then all that it imports, unless they have been `seen`.
void AddFile(const FileDescriptor* file, std::set<const FileDescriptor*>& seen,
             Response& response) {
  if (!seen.insert(file).second) return;
  google::protobuf::FileDescriptorProto proto;
  file->CopyTo(&proto);
  file->CopyJsonNameTo(&proto);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(proto.SerializeAsString());
  for (int i = 0; i < file->dependency_count(); ++i) AddFile(file->dependency(i), seen, response);
}

Response Answer(const std::set<std::string>& services, const Request& request) {
  const DescriptorPool& pool = *DescriptorPool::generated_pool();
  Response response;
  *response.mutable_original_request() = request;
  if (request.has_list_services()) {
    for (const std::string& name : services)
      response.mutable_list_services_response()->add_service()->set_name(name);
  } else if (request.has_all_extension_numbers_of_type()) {  // The API has no extensions.
    response.mutable_all_extension_numbers_response()->set_base_type_name(
        request.all_extension_numbers_of_type());
  } else if (const FileDescriptor* file =
                 request.has_file_by_filename()
                     ? pool.FindFileByName(request.file_by_filename())
                     : pool.FindFileContainingSymbol(request.file_containing_symbol())) {
    std::set<const FileDescriptor*> seen;
    AddFile(file, seen, response);
  } else {
    response.mutable_error_response()->set_error_code(
        static_cast<int>(absl::StatusCode::kNotFound));
    response.mutable_error_response()->set_error_message("there is no such file or symbol");
  }
  return response;
}

}  // namespace

void AddReflectionService(Handlers& handlers) {
  const std::string versions[] = {"grpc.reflection.v1.ServerReflection",
                                  "grpc.reflection.v1alpha.ServerReflection"};
  std::set<std::string> services = {"grpc.health.v1.Health", versions[0], versions[1]};
  for (const auto& [method, handler] : handlers) services.insert(ServiceOf(method));
  for (const std::string& version : versions) {
    Service(handlers, version).Add("ServerReflectionInfo", [services](Stream& stream) {
      for (Request request; stream.Read(request) && stream.Write(Answer(services, request));) {
      }
      return absl::OkStatus();
    });
  }
}

}  // namespace maitre
