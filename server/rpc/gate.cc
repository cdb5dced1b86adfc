// gRPC has no hook that can refuse a call on every kind of port: an interceptor cannot keep a
// handler from running, and a metadata processor needs TLS. So the gate stands in for the handlers
// that protoc generates, through the interface that they implement.
#include "server/rpc/gate.h"

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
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

// gRPC's threads beyond those of the admitted calls, which poll and refuse.
constexpr int kSpareThreads = 64;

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

// Records the status of a blocking handler, which sends it from its own thread.
class StatusHook final : public hooks::Interceptor {
  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(hooks::InterceptionHookPoints::PRE_SEND_STATUS)) {
      if (Call* call = Call::Current()) call->Record(batch->GetSendStatus());
    }
    batch->Proceed();
  }
};

// An interceptor adds a round through the completion queue to each step of a call. Callbacks are
// the fast path, so they have none, and record their status themselves (see callbacks.h).
class StatusHooks final : public hooks::ServerInterceptorFactoryInterface {
  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    return dynamic_cast<grpc::ServerContext*>(call->server_context()) ? new StatusHook : nullptr;
  }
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
    Keyring::Verdict verdict = gate_.keyring_.Admit(MetadataOf(context, "authorization"), needed_);
    start.caller = std::move(verdict.caller);
    Call call(context, log_, std::move(start));
    const Call::Scope scope(call);

    if (!verdict.status.ok()) return Refuse(raw, call, verdict.status);
    if (!blocks()) return Run(raw, call);
    call.KeepPeer();
    const absl::Cleanup leave = [this] { --gate_.blocking_; };
    if (++gate_.blocking_ > gate_.most_blocking_) return Refuse(raw, call, Busy());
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
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(most_blocking_ + kSpareThreads));
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<StatusHooks>());
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

}  // namespace maitre
