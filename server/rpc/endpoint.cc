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
#include "engine/records/status.h"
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

absl::StatusOr<std::unique_ptr<Endpoint>> Endpoint::Listen(const Options& options,
                                                           storage::Database& database,
                                                           PluginFolders& plugins,
                                                           LoadedModels& models) {
  auto endpoint = absl::WrapUnique(new Endpoint);
  const Backend backend = {database, plugins, models, endpoint->stopping_.get_token()};
  for (const auto make :
       {NewDatasetService, NewLearningService, NewPredictionService, NewResultService}) {
    endpoint->services_.push_back(make(backend));
  }

  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::EnableDefaultHealthCheckService(true);

  grpc::ServerBuilder builder;
  const std::string address = options.grpc.ToString();
  int port = 0;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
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
  endpoint->announcement_ = absl::StrCat("listening on ", options.grpc.host, ":", port, "\n");
  if (!options.http) return endpoint;

  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  endpoint->site_ = std::make_unique<http::Site>(endpoint->server_->InProcessChannel(arguments),
                                                 options.http_names);
  ASSIGN_OR_RETURN(
      endpoint->listener_,
      http::Listener::Open(*options.http, nullptr,
                           std::bind_front(&http::Site::Answer, endpoint->site_.get())));
  absl::StrAppend(&endpoint->announcement_, "dashboard at http://", options.http->host, ":",
                  endpoint->listener_->port(), "/\n");
  return endpoint;
}

Endpoint::Endpoint() = default;

Endpoint::~Endpoint() {
  if (!server_) return;
  stopping_.request_stop();
  if (listener_) listener_->Retire();
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() + kGrace);
}

}  // namespace maitre
