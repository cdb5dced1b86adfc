#include "server/rpc/endpoint.h"

#include <fcntl.h>
#include <grpc/grpc.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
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
#include "base/pause.h"
#include "base/status.h"
#include "server/log.h"
#include "server/rpc/call.h"

namespace maitre {
namespace {

// How far a client may send ahead of the reader. Left to itself, gRPC widens this as an import
// runs, and buffers all of it.
constexpr int kWindowBytes = 4 << 20;

// Without pings, a client that vanishes in mid-call would keep its thread and its locks for hours.
constexpr int kPingPeriodMs = 60'000;

// Each HTTP connection has a thread.
constexpr int kMostHttpConnections = 512;

// At shutdown, the last answers get this long to reach their clients.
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

Handlers AllHandlers(const Backend& backend) {
  Handlers handlers;
  AddDatasetService(backend, handlers);
  AddLearningService(backend, handlers);
  AddPredictionService(backend, handlers);
  AddResultService(backend, handlers);
  AddReflectionService(handlers);
  return handlers;
}

// Each of gRPC's threads for callbacks sleeps for 100 ms after a second with no work, so on a quiet
// server a call could wait that long. Two health checks a second keep one of the threads awake.
void KeepAwake(const std::stop_token& stop, const std::shared_ptr<grpc::Channel>& channel) {
  constexpr std::chrono::milliseconds kPeriod(500);
  grpc::GenericStub stub(channel);
  const grpc::ByteBuffer request = Serialize(google::protobuf::Empty());
  while (Pause(kPeriod, stop)) {
    grpc::ClientContext context;
    context.set_deadline(DeadlineIn(absl::FromChrono(kPeriod)));
    grpc::ByteBuffer response;
    const auto answered = std::make_shared<std::promise<void>>();
    stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &response,
                   [answered](const grpc::Status&) { answered->set_value(); });
    answered->get_future().wait();
  }
}

}  // namespace

absl::StatusOr<Credentials> Credentials::Load(const Options& options) {
  Credentials credentials;
  ASSIGN_OR_RETURN(credentials.keyring, Keyring::Open(options.token_file, options.allow_remote));
  if (options.allow_remote && !options.token_file && !options.exposed) {
    LogWarning("with --allow-remote and no tokens, every user of this machine is admitted");
  }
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
  auto endpoint = absl::WrapUnique(new Endpoint(options, credentials, database, plugins, models));
  if (options.grpc) RETURN_IF_ERROR(endpoint->ListenForGrpc());
  if (options.http) RETURN_IF_ERROR(endpoint->ListenForHttp());
  if (options.grpc || options.http) {
    endpoint->health_.StartChecks(std::bind_front(&Endpoint::CheckPorts, endpoint.get()),
                                  std::bind_front(&Endpoint::PublishHealth, endpoint.get()));
  }
  return endpoint;
}

Endpoint::Endpoint(const Options& options, const Credentials& credentials,
                   storage::Database& database, PluginFolders& plugins, LoadedModels& models)
    : options_(options),
      credentials_(credentials),
      limits_(ReserveDescriptors({options.most_connections, kMostHttpConnections})),
      backend_{database, plugins, models, stopping_.get_token(), options.most_calls},
      handlers_(AllHandlers(backend_)),
      call_log_(metrics_, options.log_all_calls),
      health_(database, models, metrics_),
      connections_(limits_.grpc),
      gate_(options, *credentials.keyring, connections_, call_log_, watchdog_, handlers_) {
  AddProcessMetrics(metrics_);
  metrics_.AddGauge("maitre_calls_running", "Calls that count towards --max-calls.",
                    [this] { return gate_.blocking_calls(); });
  metrics_.AddGauge("maitre_grpc_connections", "Connections that count towards --max-connections.",
                    [this] { return connections_.Count(); });
  metrics_.AddGauge("maitre_predictions_queued", "Predictions that count towards --max-queue.",
                    [this] { return gate_.predictions_queued(); });
  metrics_.AddGauge("maitre_predictions_running",
                    "Predictions that are running on the pool of threads.",
                    [this] { return gate_.predictions_running(); });
  if (const Certificate* certificate = credentials.certificate.get()) {
    metrics_.AddGauge("maitre_tls_expiry_time_seconds", "When the certificate ends, in Unix time.",
                      [certificate] { return absl::ToUnixSeconds(certificate->expiry()); });
  }
}

Endpoint::~Endpoint() {
  if (server_ && !stopping_.stop_requested()) Close(absl::ZeroDuration());
  health_.StopChecks();
}

absl::Status Endpoint::ListenForGrpc() {
  // Debian's Abseil would record the order of all gRPC's locks, behind one lock of its own.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  grpc::EnableDefaultHealthCheckService(true);
  grpc::ServerBuilder builder;
  // gRPC's own listener has no bound, and stops for good when the process runs out of descriptors.
  acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      ForGrpc(credentials_.certificate.get()));
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kPingPeriodMs);
  // Clients may ping as often as they like, with or without a call.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  // gRPC inflates a request before the token is checked, and to any size.
  for (const auto algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP}) {
    builder.SetCompressionAlgorithmSupportStatus(algorithm, false);
  }
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(options_.request_memory_bytes));
  gate_.Register(builder);
  server_ = builder.BuildAndStart();
  if (!server_) return absl::InternalError("gRPC did not start");
  heartbeat_ = std::jthread(KeepAwake, server_->InProcessChannel({}));
  server_->GetHealthCheckService()->SetServingStatus("liveness", true);
  PublishHealth();

  const Address& address = *options_.grpc;
  const Port::Take take = std::bind_front(&Endpoint::TakeGrpcConnection, this);
  // As for any gRPC server, 0.0.0.0 stands for IPv6 too where the machine has it.
  const bool everywhere = address.host == "0.0.0.0";
  auto port = Port::Open(everywhere ? Address{"[::]", address.port} : address, take);
  if (everywhere && !port.ok()) port = Port::Open(address, take);
  if (!port.ok()) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on ", address.ToString(), " (", port.status().message(),
                     "); stop what is using it, or pass another --listen"));
  }
  grpc_port_ = *std::move(port);
  announcement_ = absl::StrCat("listening on ", address.host, ":", grpc_port_->number(), "\n");
  return absl::OkStatus();
}

bool Endpoint::TakeGrpcConnection(int socket, const Address& client) {
  const Keyring& keyring = *credentials_.keyring;
  const absl::Status admission = keyring.AdmitConnection(socket);
  const bool trusted = admission.ok() && !keyring.requires_tokens();
  if (!connections_.Add(client, std::make_shared<GrpcConnection>(socket, admission, trusted))) {
    return false;
  }
  fcntl(socket, F_SETFL, O_NONBLOCK);
  grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
  connection.fd = socket;
  acceptor_->HandleNewConnection(&connection);
  return true;
}

absl::Status Endpoint::ListenForHttp() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // A third of the connections for streams, a third for other calls, and the rest for probes.
  site_ = std::make_unique<http::Site>(
      server_ ? server_->InProcessChannel(arguments) : nullptr, limits_.http / 3,
      http::Site::Parts{*credentials_.keyring, call_log_, metrics_, health_, options_.http_names});
  const Certificate* certificate = credentials_.certificate.get();
  ASSIGN_OR_RETURN(
      listener_,
      http::Listener::Open(
          *options_.http, limits_.http,
          {.tls = certificate ? certificate->context() : nullptr,
           .body_memory_bytes = options_.request_memory_bytes,
           .stream_timeout = options_.stream_timeout,
           .admit = std::bind_front(&Keyring::AdmitConnection, credentials_.keyring.get()),
           .handler = std::bind_front(&http::Site::Answer, site_.get())}));
  absl::StrAppend(&announcement_, server_ ? "dashboard at " : "health at ",
                  certificate ? "https://" : "http://", options_.http->host, ":",
                  listener_->port().number(), "/\n");
  return absl::OkStatus();
}

absl::Status Endpoint::CheckPorts() const {
  absl::Status status;
  if (grpc_port_) status = At("the gRPC port accepts no connection", grpc_port_->Check());
  if (listener_)
    status.Update(At("the HTTP port accepts no connection", listener_->port().Check()));
  return stopping_.stop_requested() ? absl::OkStatus() : status;  // They were closed on purpose.
}

void Endpoint::NoteDatabase(const absl::Status& read) {
  health_.NoteDatabase(read);
  PublishHealth();
}

void Endpoint::PublishHealth() {
  using enum Health::Calls;
  if (!server_) return;
  std::map<std::string, Health::Calls> names = {{"", kAll},
                                                {"readiness", kAll},
                                                {"predictions", kPredictions},
                                                {"maitre.v1.PredictionService", kPredictions}};
  for (const auto& [method, handler] : handlers_) names.try_emplace(ServiceOf(method), kAll);

  const std::lock_guard lock(publishing_);
  for (const auto& [name, calls] : names) {
    const bool ready = health_.Readiness(calls).ok();
    // Watchers hear of every setting, so only changes are made.
    if (published_.contains(name) && published_[name] == ready) continue;
    published_[name] = ready;
    server_->GetHealthCheckService()->SetServingStatus(name, ready);
  }
}

void Endpoint::Drain() {
  health_.NoteStopping();
  PublishHealth();
  if (!server_) return;
  absl::SleepFor(options_.drain_delay);
  Close(options_.drain_timeout);
}

void Endpoint::Close(absl::Duration time) {
  const auto start = std::chrono::steady_clock::now();
  stopping_.request_stop();
  watchdog_.EndAllIn(time);
  // HTTP goes first, as gRPC drops calls from its own process when it begins to shut down. Until
  // then gRPC serves on: a client that it refused would retry on the same connection.
  if (listener_) listener_->Close(time);
  if (grpc_port_) grpc_port_->Close();
  heartbeat_ = {};
  const absl::Duration left = std::max(
      time - absl::FromChrono(std::chrono::steady_clock::now() - start), absl::FromChrono(kLinger));
  const std::future<void> closed =
      std::async(std::launch::async, [&] { server_->Shutdown(DeadlineIn(left)); });
  // gRPC would also wait for health watches, and for idle clients to take notice.
  const auto idle = [this] {
    return gate_.blocking_calls() + gate_.predictions_queued() + gate_.predictions_running() == 0;
  };
  for (bool was_idle = idle(); closed.wait_for(kLinger) == std::future_status::timeout;
       was_idle = idle()) {
    if (was_idle && idle()) grpc_server_cancel_all_calls(server_->c_server());
  }
}

}  // namespace maitre
