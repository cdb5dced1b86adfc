// gRPC has no hook that can refuse a call on every kind of port: an interceptor cannot keep a
// handler from running, and a metadata processor needs TLS. So the gate stands in for the handlers
// that protoc generates, through the interface that they implement.
#include "server/rpc/gate.h"

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/method_handler.h>
#include <grpcpp/support/server_interceptor.h>

#include <stop_token>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "server/rpc/call.h"
#include "server/rpc/status.h"

namespace maitre {
namespace {

using grpc::ByteBuffer;
using grpc::internal::MethodHandler;
using Method = grpc::internal::RpcServiceMethod;
using Methods = std::vector<std::unique_ptr<Method>>;
namespace hooks = grpc::experimental;

// A service keeps its methods private, but an explicit instantiation may name any member.
Methods& MethodsOf(grpc::Service& service);
template <Methods grpc::Service::*member>
struct MethodsOpener {
  friend Methods& MethodsOf(grpc::Service& service) { return service.*member; }
};
template struct MethodsOpener<&grpc::Service::methods_>;

// On the wire every call is a stream both ways, so one of each API can refuse any of them.
void RefuseBlocking(const MethodHandler::HandlerParameter& call, const grpc::Status& status) {
  grpc::internal::BidiStreamingHandler<grpc::Service, ByteBuffer, ByteBuffer>(
      [&](auto...) { return status; }, nullptr)
      .RunHandler(call);
}

void RefuseCallback(const MethodHandler::HandlerParameter& call, const grpc::Status& status) {
  struct Refusal final : grpc::ServerBidiReactor<ByteBuffer, ByteBuffer> {
    explicit Refusal(const grpc::Status& reason) { Finish(reason); }
    void OnDone() override { delete this; }
  };
  grpc::internal::CallbackBidiHandler<ByteBuffer, ByteBuffer>([&](auto*) {
    return new Refusal(status);
  }).RunHandler(call);
}

// Sees each step of a blocking handler, before and after. It tells the watchdog when the handler
// waits for its client, and records the status, which the handler sends from its own thread.
class StepHook final : public hooks::Interceptor {
 public:
  StepHook(Watchdog& watchdog, const grpc::ServerContextBase& context)
      : watchdog_(watchdog), context_(context) {}

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    using enum hooks::InterceptionHookPoints;
    const auto at = [batch](auto point) { return batch->QueryInterceptionHookPoint(point); };
    if (at(PRE_SEND_CANCEL)) return batch->Proceed();  // Any other question about it aborts.
    if (at(POST_RECV_MESSAGE) || at(POST_SEND_MESSAGE)) {
      watchdog_.NoteWait(context_, Watchdog::Wait::kNothing);
    } else if (at(PRE_SEND_MESSAGE)) {
      watchdog_.NoteWait(context_, Watchdog::Wait::kToSend);
    } else if (batch->GetRecvMessage()) {  // A server has no hook point for the start of a read.
      watchdog_.NoteWait(context_, Watchdog::Wait::kToReceive);
    }
    if (Call* call = Call::Current(); call && at(PRE_SEND_STATUS)) {
      const absl::Status silence = watchdog_.SilenceOf(context_);
      silence.ok() ? call->Record(batch->GetSendStatus()) : call->RecordOutcome(silence);
    }
    batch->Proceed();
  }

 private:
  Watchdog& watchdog_;
  const grpc::ServerContextBase& context_;
};

// An interceptor adds a round through the completion queue to each step of a call. Callbacks are
// the fast path, so they have none, and record their status themselves (see callbacks.h).
class StepHooks final : public hooks::ServerInterceptorFactoryInterface {
 public:
  explicit StepHooks(Watchdog& watchdog) : watchdog_(watchdog) {}

  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    const auto* blocking = dynamic_cast<grpc::ServerContext*>(call->server_context());
    return blocking ? new StepHook(watchdog_, *blocking) : nullptr;
  }

 private:
  Watchdog& watchdog_;
};

}  // namespace

class Gate::Handler final : public MethodHandler {
 public:
  Handler(Gate& gate, std::unique_ptr<Method> method)
      : gate_(gate),
        method_(std::move(method)),
        needed_(RoleNeededFor(method_->name())),
        log_(gate.log_.Of(method_->name())) {}

  // Leaves the bytes as they are, for RunHandler.
  void* Deserialize(grpc_call*, grpc_byte_buffer* bytes, grpc::Status*, void**) override {
    return bytes;
  }

  void RunHandler(const HandlerParameter& raw) override {
    grpc::ServerContextBase& context = *raw.server_context;
    CallStart start = {RequestId(MetadataOf(context, kRequestIdHeader))};
    // Not a header: a client retries only a failure that came with none.
    context.AddTrailingMetadata(kRequestIdHeader, start.request_id);
    const std::shared_ptr<GrpcConnection> connection = gate_.connections_.Find(context.peer());
    Keyring::Verdict verdict = Admit(context, connection.get());
    start.caller = std::move(verdict.caller);
    Call call(context, log_, std::move(start));
    const Call::Scope scope(call);

    if (!verdict.status.ok()) return Refuse(raw, call, verdict.status);
    if (connection) connection->NoteCall();
    if (!blocks()) return Run(raw, call);
    call.KeepPeer();
    std::atomic<int>& running = unary() ? gate_.unary_calls_ : gate_.streams_;
    const absl::Cleanup leave = [&running] { --running; };
    if (++running > gate_.most_blocking_) return Refuse(raw, call, Busy());
    const GrpcConnection::Busy busy(connection.get());
    const Watchdog::Watch watch(gate_.watchdog_, context, absl::ZeroDuration(),
                                unary() ? Watchdog::kLongestUnaryCall : absl::InfiniteDuration());
    // Or the holder of a revoked token could keep a stream open, and use it for ever.
    const std::stop_callback revocation(unary() ? std::stop_token() : verdict.revoked,
                                        [&context] { context.TryCancel(); });
    Run(raw, call);
  }

 private:
  bool blocks() const { return method_->api_type() == Method::ApiType::SYNC; }
  bool unary() const { return method_->method_type() == Method::NORMAL_RPC; }

  Keyring::Verdict Admit(const grpc::ServerContextBase& context,
                         const GrpcConnection* connection) const {
    if (connection && !connection->admission().ok()) return {connection->admission()};
    // Only the HTTP port relays calls, and it has checked its own connection.
    if (!connection && gate_.keyring_.checks_users() &&
        MetadataOf(context, RelayedPeerKey()).empty()) {
      return {absl::UnavailableError("the connection has closed")};
    }
    return gate_.keyring_.Admit(MetadataOf(context, "authorization"), needed_);
  }

  void Run(const HandlerParameter& raw, Call& call) {
    MethodHandler& handler = *method_->handler();
    grpc::Status parsed;
    void* request = nullptr;
    void* handler_data = nullptr;
    if (unary() || method_->method_type() == Method::SERVER_STREAMING) {
      request = handler.Deserialize(raw.call->call(), static_cast<grpc_byte_buffer*>(raw.request),
                                    &parsed, &handler_data);
    }
    if (!parsed.ok()) call.Record({grpc::INVALID_ARGUMENT, ""});
    handler.RunHandler(
        {raw.call, raw.server_context, request, parsed, handler_data, raw.call_requester});
  }

  void Refuse(const HandlerParameter& raw, Call& call, const absl::Status& reason) const {
    grpc_byte_buffer_destroy(static_cast<grpc_byte_buffer*>(raw.request));
    const grpc::Status status = ToGrpc(reason);
    call.Record(status);
    (blocks() ? RefuseBlocking : RefuseCallback)(raw, status);
  }

  Gate& gate_;
  const std::unique_ptr<Method> method_;
  const Role needed_;
  MethodLog& log_;
};

void Gate::Register(const std::vector<std::unique_ptr<grpc::Service>>& services,
                    grpc::ServerBuilder& builder) {
  for (const auto& service : services) {
    for (std::unique_ptr<Method>& slot : MethodsOf(*service)) {
      const Method& method = *slot;
      const std::string path = method.name();
      services_.insert(path.substr(1, path.rfind('/') - 1));
      slot = std::make_unique<Method>(method.name(), method.method_type(),
                                      new Handler(*this, std::move(slot)));
      slot->SetServerApiType(method.api_type());
    }
    builder.RegisterService(service.get());
  }
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<StepHooks>(watchdog_));
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

}  // namespace maitre
