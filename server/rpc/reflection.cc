#include "server/rpc/reflection.h"

#include <algorithm>

#include "google/protobuf/descriptor.pb.h"
#include "grpc/reflection/v1/reflection.grpc.pb.h"
#include "grpc/reflection/v1alpha/reflection.grpc.pb.h"

namespace maitre {
namespace {

using google::protobuf::DescriptorPool;
using google::protobuf::FileDescriptor;

// A file, and then all that it imports.
void Gather(const FileDescriptor* file, std::vector<const FileDescriptor*>& files) {
  if (std::ranges::count(files, file) > 0) return;
  files.push_back(file);
  for (int i = 0; i < file->dependency_count(); ++i) Gather(file->dependency(i), files);
}

template <typename Generated, typename Request, typename Response>
class Reflection final : public Generated::Service {
 public:
  explicit Reflection(const std::set<std::string>& services) : services_(services) {}

  grpc::Status ServerReflectionInfo(grpc::ServerContext*,
                                    grpc::ServerReaderWriter<Response, Request>* stream) override {
    for (Request request; stream->Read(&request) && stream->Write(Answer(request));) {
    }
    return grpc::Status::OK;
  }

 private:
  Response Answer(const Request& request) const {
    const DescriptorPool& pool = *DescriptorPool::generated_pool();
    Response response;
    *response.mutable_original_request() = request;
    const FileDescriptor* file = nullptr;
    switch (request.message_request_case()) {
      case Request::kListServices: {
        auto& list = *response.mutable_list_services_response();
        list.add_service()->set_name("grpc.health.v1.Health");
        for (const std::string& name : services_) list.add_service()->set_name(name);
        return response;
      }
      case Request::kAllExtensionNumbersOfType:  // The API has no extensions.
        response.mutable_all_extension_numbers_response()->set_base_type_name(
            request.all_extension_numbers_of_type());
        return response;
      case Request::kFileByFilename:
        file = pool.FindFileByName(request.file_by_filename());
        break;
      default:
        file = pool.FindFileContainingSymbol(request.file_containing_symbol());
    }
    if (!file) {
      response.mutable_error_response()->set_error_code(grpc::NOT_FOUND);
      response.mutable_error_response()->set_error_message("there is no such file or symbol");
      return response;
    }
    std::vector<const FileDescriptor*> files;
    Gather(file, files);
    for (const FileDescriptor* each : files) {
      google::protobuf::FileDescriptorProto proto;
      each->CopyTo(&proto);
      each->CopyJsonNameTo(&proto);
      response.mutable_file_descriptor_response()->add_file_descriptor_proto(
          proto.SerializeAsString());
    }
    return response;
  }

  const std::set<std::string>& services_;
};

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> NewReflectionServices(
    const std::set<std::string>& services) {
  namespace stable = grpc::reflection::v1;
  namespace alpha = grpc::reflection::v1alpha;
  std::vector<std::unique_ptr<grpc::Service>> both;
  both.emplace_back(new Reflection<stable::ServerReflection, stable::ServerReflectionRequest,
                                   stable::ServerReflectionResponse>(services));
  both.emplace_back(new Reflection<alpha::ServerReflection, alpha::ServerReflectionRequest,
                                   alpha::ServerReflectionResponse>(services));
  return both;
}

}  // namespace maitre
