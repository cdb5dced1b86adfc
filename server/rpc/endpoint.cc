#include "server/rpc/endpoint.h"

#include <grpc/grpc.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "engine/records/status.h"
#include "server/rpc/dataset_service.h"
#include "server/rpc/heartbeat.h"
#include "server/rpc/reflection.h"
#include "server/rpc/services.h"

namespace maitre {
namespace {

// How far a client may send ahead of the reader. Left to itself, gRPC widens this as an import
// runs, and buffers all of it.
constexpr int kWindowBytes = 8 << 20;

// Without pings, a client that vanishes in mid-call would keep its thread and its locks for hours.
constexpr int kPingPeriodMs = 60'000;

// Time for the last answers to leave.
constexpr std::chrono::milliseconds kLinger(200);

std::shared_ptr<grpc::ServerCredentials> ForGrpc(const Certificate* certificate) {
  if (!certificate) return grpc::InsecureServerCredentials();
  const std::string file = certificate->checked_file();
  grpc::experimental::TlsServerCredentialsOptions tls(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          file, file, /*refresh_interval_sec=*/1));
  tls.watch_identity_key_cert_pairs();
  return grpc::experimental::TlsServerCredentials(tls);
}

}  // namespace

absl::StatusOr<Credentials> Credentials::Load(const Options& options) {
  Credentials credentials;
  ASSIGN_OR_RETURN(credentials.keyring, Keyring::Open(options.token_file));
  if (!options.tls_certificate.empty()) {
    ASSIGN_OR_RETURN(credentials.certificate,
                     Certificate::Open(options.tls_certificate, options.tls_key));
  }
  return credentials;
}

absl::StatusOr<std::unique_ptr<Endpoint>> Endpoint::Listen(const Options& options,
                                                           const Credentials& credentials,
                                                           storage::Database& database,
                                                           PluginFolders& plugins,
                                                           LoadedModels& models) {
  auto endpoint = absl::WrapUnique(new Endpoint(options, credentials, database, models));
  const Backend backend = {database, plugins, models, endpoint->deferred_,
                           endpoint->stopping_.get_token()};
  for (const auto make :
       {NewDatasetService, NewLearningService, NewPredictionService, NewResultService}) {
    endpoint->services_.push_back(make(backend));
  }
  if (options.grpc) RETURN_IF_ERROR(endpoint->ListenForGrpc());
  if (options.http) RETURN_IF_ERROR(endpoint->ListenForHttp());
  return endpoint;
}

Endpoint::Endpoint(const Options& options, const Credentials& credentials,
                   storage::Database& database, LoadedModels& models)
    : options_(options),
      credentials_(credentials),
      call_log_(metrics_, options.log_all_calls),
      health_(database, models, metrics_),
      gate_(*credentials.keyring, call_log_, watchdog_, options.most_calls),
      services_(NewReflectionServices(gate_.services())),
      deferred_(watchdog_, options.longest_queue) {
  AddProcessMetrics(metrics_);
  metrics_.AddGauge("maitre_calls_running", "Calls that count towards --max-calls.",
                    [this] { return gate_.blocking_calls(); });
  metrics_.AddGauge("maitre_predictions_queued", "Predictions that count towards --max-queue.",
                    [this] { return deferred_.waiting(); });
  metrics_.AddGauge("maitre_predictions_running", "Predictions that have left that queue.",
                    [this] { return deferred_.running(); });
  if (const Certificate* certificate = credentials.certificate.get()) {
    metrics_.AddGauge("maitre_tls_expiry_time_seconds", "When the certificate ends, in Unix time.",
                      [certificate] { return absl::ToUnixSeconds(certificate->expiry()); });
  }
}

Endpoint::~Endpoint() {
  if (server_ && !stopping_.stop_requested()) Close(absl::Now());
}

absl::Status Endpoint::ListenForGrpc() {
  // Debian's Abseil would record the order of all gRPC's locks, behind one lock of its own.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  Address bound = *options_.grpc;
  builder.AddListeningPort(bound.ToString(), ForGrpc(credentials_.certificate.get()), &bound.port);
  // Otherwise a second server on the same port would start, and take half the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingPeriodMs);
  gate_.Register(services_, builder);
  server_ = builder.BuildAndStart();
  if (!server_) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", options_.grpc->ToString(),
                     "; stop what is using it, or pass another --listen"));
  }
  heartbeat_ = StartHeartbeat(server_->InProcessChannel({}));
  server_->GetHealthCheckService()->SetServingStatus("liveness", true);
  PublishHealth();
  announcement_ = absl::StrCat("listening on ", bound.ToString(), "\n");
  return absl::OkStatus();
}

absl::Status Endpoint::ListenForHttp() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  site_ = std::make_unique<http::Site>(
      server_ ? server_->InProcessChannel(arguments) : nullptr,
      http::Site::Parts{*credentials_.keyring, call_log_, metrics_, health_, options_.http_names});
  const Certificate* certificate = credentials_.certificate.get();
  ASSIGN_OR_RETURN(listener_, http::Listener::Open(
                                  *options_.http, certificate ? certificate->context() : nullptr,
                                  std::bind_front(&http::Site::Answer, site_.get())));
  absl::StrAppend(&announcement_, server_ ? "dashboard at " : "health at ",
                  certificate ? "https://" : "http://", options_.http->host, ":", listener_->port(),
                  "/\n");
  return absl::OkStatus();
}

void Endpoint::NoteDatabase(const absl::Status& read) {
  health_.NoteDatabase(read);
  PublishHealth();
}

void Endpoint::PublishHealth() {
  if (!server_) return;
  const std::lock_guard lock(publishing_);
  const bool ready = health_.Readiness().ok();
  if (std::exchange(published_ready_, ready) == ready) return;  // Watchers hear of every setting.
  grpc::HealthCheckServiceInterface& service = *server_->GetHealthCheckService();
  for (const char* name : {"", "readiness"}) service.SetServingStatus(name, ready);
  for (const std::string& name : gate_.services()) service.SetServingStatus(name, ready);
}

void Endpoint::Drain() {
  health_.NoteStopping();
  PublishHealth();
  if (!server_) return;
  absl::SleepFor(options_.drain_delay);
  Close(absl::Now() + options_.drain_timeout);
}

void Endpoint::Close(absl::Time deadline) {
  stopping_.request_stop();
  watchdog_.EndAllAt(deadline);
  // HTTP goes first, as gRPC drops calls from its own process when it begins to shut down. Until
  // then gRPC serves on: a client that it refused would retry on the same connection.
  if (listener_) listener_->Close(deadline);
  heartbeat_ = {};
  deadline = std::max(deadline, absl::Now() + absl::FromChrono(kLinger));
  const std::future<void> closed =
      std::async(std::launch::async, [&] { server_->Shutdown(absl::ToChronoTime(deadline)); });
  // gRPC would also wait for health watches, and for idle clients to take notice.
  const auto idle = [this] {
    return gate_.blocking_calls() + deferred_.waiting() + deferred_.running() == 0;
  };
  for (bool was_idle = idle(); closed.wait_for(kLinger) == std::future_status::timeout;
       was_idle = idle()) {
    if (was_idle && idle()) grpc_server_cancel_all_calls(server_->c_server());
  }
}

}  // namespace maitre
