#include "server/rpc/endpoint.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <chrono>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "server/rpc/dataset_service.h"
#include "server/rpc/services.h"

namespace maitre {
namespace {

// Each call but the two unary predictions holds a thread. Past this many, gRPC answers
// RESOURCE_EXHAUSTED.
constexpr int kMostBlockingCalls = 256;

// How far a client may send ahead of the reader. Left to itself, gRPC widens this as an import
// runs, and buffers all of it.
constexpr int kWindowBytes = 8 << 20;

constexpr std::chrono::seconds kGrace(3);

}  // namespace

absl::StatusOr<std::unique_ptr<Endpoint>> Endpoint::Listen(const std::string& address,
                                                           storage::Database& database,
                                                           const Registry& registry,
                                                           LoadedModels& models) {
  auto endpoint = absl::WrapUnique(new Endpoint);
  const Backend backend = {database, registry, models, endpoint->stopping_.get_token()};
  for (const auto make :
       {NewDatasetService, NewLearningService, NewPredictionService, NewResultService}) {
    endpoint->services_.push_back(make(backend));
  }

  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::EnableDefaultHealthCheckService(true);

  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &endpoint->port_);
  // Otherwise a second server on the same port would start, and take half the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMostBlockingCalls));
  for (const auto& service : endpoint->services_) builder.RegisterService(service.get());
  endpoint->server_ = builder.BuildAndStart();
  if (!endpoint->server_) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", address, "; stop what is using it, or pass another --listen"));
  }
  return endpoint;
}

Endpoint::Endpoint() = default;

Endpoint::~Endpoint() {
  if (!server_) return;
  stopping_.request_stop();
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() + kGrace);
}

}  // namespace maitre
