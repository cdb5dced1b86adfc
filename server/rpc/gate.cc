#include "server/rpc/gate.h"

#include <grpc/grpc.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/server_builder.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <condition_variable>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "maitre/v1/prediction_service.grpc.pb.h"
#include "server/rpc/call.h"

namespace maitre {
namespace {

using google::protobuf::Message;
using grpc::ByteBuffer;
using Context = grpc::CallbackServerContext;

// A call with one request and one response is interrupted after this long, even with no deadline.
constexpr absl::Duration kLongestUnaryCall = absl::Minutes(10);
// A client's deadline passes a little before ours does, and all that we hear is a cancellation.
constexpr absl::Duration kDeadlineSlack = absl::Milliseconds(50);
// A prediction that has begun may run for this long past its deadline, because it fills caches.
// Otherwise a client with a short deadline would never get an answer.
constexpr absl::Duration kTimeToFillCaches = absl::Seconds(10);
// Enough that a few predictions that wait for a model to load leave threads for the others.
constexpr unsigned kFewestPoolThreads = 8;
// A request of more bytes than this is not even parsed on gRPC's own thread.
constexpr size_t kLongestQuickRequest = 8 << 10;

// The value of a key in a call's metadata, or "".
absl::string_view MetadataOf(const Context& context, const char* key) {
  const auto found = context.client_metadata().find(key);
  if (found == context.client_metadata().end()) return "";
  return {found->second.data(), found->second.size()};
}

// A long message is cut, because a client drops the whole status if it overflows the 8 KB that gRPC
// allows for metadata, where one byte can take three.
grpc::Status ToGrpc(const absl::Status& status) {
  constexpr size_t kLongestMessage = 2400;
  std::string message(status.message());
  if (message.size() > kLongestMessage) {
    size_t end = kLongestMessage;
    while (end > 0 && (message[end] & 0xC0) == 0x80) --end;  // Keeps UTF-8 characters whole.
    message.replace(end, std::string::npos, "...");
  }
  return {static_cast<grpc::StatusCode>(status.code()), message};
}

// The one request and the one response of a prediction. gRPC keeps both until the call is finished.
class UnaryStream final : public Stream {
 public:
  UnaryStream(const Context& context, const ByteBuffer& in, ByteBuffer& out)
      : context_(context), in_(in), out_(out) {}

  bool Read(Message& request) override { return Parse(in_, request); }
  bool Write(const Message& response) override {
    Serialize(response).Swap(&out_);
    return true;
  }
  bool abandoned() const override { return IsAbandoned(context_); }

 private:
  const Context& context_;
  const ByteBuffer& in_;
  ByteBuffer& out_;
};

}  // namespace

// One method. Only a Call can get at its handler.
struct Gate::Route {
  Route(const google::protobuf::MethodDescriptor& descriptor, const std::string& path, CallLog& log,
        const Handler& handler)
      : method(descriptor), needed_(RoleNeededFor(path)), log_(log.Of(path)), handler_(handler) {}

  const google::protobuf::MethodDescriptor& method;

 private:
  friend class Call;

  const Role needed_;
  MethodLog& log_;
  const Handler& handler_;
};

// A call, from the check of its caller until its outcome is in the log.
class Gate::Call {
 public:
  Call(const Gate& gate, const Route& route, Context& context)
      : route_(route),
        context_(context),
        peer_(context.peer()),
        connection_(gate.connections_.Find(peer_)),
        decision_(Check(gate.keyring_)),
        start_{RequestId(MetadataOf(context, kRequestIdHeader)), decision_.caller} {
    // The id is a trailer, because a client retries a failure only if it came with no headers.
    context.AddTrailingMetadata(kRequestIdHeader, start_.request_id);
    if (decision_.status.ok() && connection_) connection_->NoteCall();
  }

  // The method's handler, or the reason why this caller may not use it.
  absl::StatusOr<const Handler*> handler() const {
    RETURN_IF_ERROR(decision_.status);
    return &route_.handler_;
  }

  GrpcConnection* connection() const { return connection_.get(); }
  const std::stop_token& revoked() const { return decision_.revoked; }

  // Counts and logs the call, and returns the status to send. A handler whose client has gone may
  // fail in any way, so the log gets what the client saw instead.
  grpc::Status End(const absl::Status& status) const {
    if (status.ok() || !IsAbandoned(context_)) return EndWith(status);
    const bool late = ExpiresWithin(context_, kDeadlineSlack);
    return EndWith(late ? absl::DeadlineExceededError(status.message())
                        : absl::CancelledError(status.message()));
  }

  // The same, for a status that is known to be the one that the client sees.
  grpc::Status EndWith(const absl::Status& status) const {
    route_.log_.Record(start_, status, [this] {
      const absl::string_view relayed = MetadataOf(context_, RelayedPeerKey());
      return relayed.empty() ? peer_ : std::string(relayed);
    });
    return ToGrpc(status);
  }

 private:
  Keyring::Decision Check(const Keyring& keyring) const {
    if (connection_ && !connection_->admission().ok()) return {connection_->admission()};
    // Only the HTTP port relays calls, and it has checked its own connection.
    if (!connection_ && keyring.checks_users() && MetadataOf(context_, RelayedPeerKey()).empty()) {
      return {absl::UnavailableError("the connection has closed")};
    }
    return keyring.Admit(MetadataOf(context_, "authorization"), route_.needed_);
  }

  const Route& route_;
  const Context& context_;
  std::string peer_;  // Copied, because gRPC forgets it when a call is cancelled.
  std::shared_ptr<GrpcConnection> connection_;
  Keyring::Decision decision_;
  CallStart start_;
};

// Runs a handler on a thread of its own, and turns gRPC's callbacks into reads and writes that
// block. It reads one message ahead and writes one behind, so that the handler seldom waits. It
// deletes itself when gRPC is done with the call.
class Gate::BlockingCall final : public grpc::ServerGenericBidiReactor, private Stream {
 public:
  // `route` is null if there is no such method. A single request is awaited before the call begins,
  // so that a client that never completes it holds no thread.
  BlockingCall(Gate& gate, const Route* route, Context& context)
      : gate_(gate), route_(route), context_(context) {
    if (route == nullptr) {
      Finish({grpc::UNIMPLEMENTED, ""});
    } else if (route->method.client_streaming()) {
      Begin();
    } else {
      StartRead(&in_);
    }
  }

 private:
  // The latest read, or the latest write.
  struct Step {
    const char* verb;  // What the client does to complete it, in the past tense.
    bool pending = false;
    bool ok = true;
  };

  void OnReadDone(bool ok) override {
    if (call_) return Complete(read_, ok);
    ok ? Begin() : Finish(ToGrpc(InvalidRequest()));
  }
  void OnWriteDone(bool ok) override { Complete(write_, ok); }
  void OnDone() override { delete this; }

  bool unary() const {
    return !route_->method.client_streaming() && !route_->method.server_streaming();
  }
  std::atomic<int>& running() const { return unary() ? gate_.unary_calls_ : gate_.streams_; }

  void Begin() {
    const absl::StatusOr<const Handler*> handler =
        call_.emplace(gate_, *route_, context_).handler();
    if (!handler.ok()) return Finish(call_->End(handler.status()));
    if (++running() > gate_.options_.most_calls) return End(Busy());
    try {
      std::thread([this, handler = *handler] { End(Run(*handler)); }).detach();
    } catch (const std::system_error&) {
      End(Busy());
    }
  }

  absl::Status Run(const Handler& handler) {
    watch_.emplace(
        gate_.watchdog_, [this] { return abandoned(); }, absl::ZeroDuration(),
        unary() ? kLongestUnaryCall : absl::InfiniteDuration());
    GrpcConnection* connection = call_->connection();  // Null for a call that HTTP has relayed.
    if (connection) connection->BeginCall();
    const absl::Cleanup end = [&] {
      watch_.reset();
      if (connection) connection->EndCall();
    };
    // Otherwise the holder of a revoked token could keep a stream open, and use it for ever.
    const std::stop_callback revocation(unary() ? std::stop_token() : call_->revoked(),
                                        [this] { context_.TryCancel(); });
    if (route_->method.client_streaming()) ReadAhead();
    absl::Status status;
    try {
      status = handler.run(*this);
    } catch (const std::exception&) {
      status = absl::UnknownError("Unexpected error in RPC handling");
    }
    if (!Await(write_)) status.Update(absl::CancelledError());
    return status;
  }

  // This object may be deleted as soon as the call is finished.
  void End(const absl::Status& status) {
    const grpc::Status sent = fault_.ok() ? call_->End(status) : call_->EndWith(fault_);
    --running();
    if (!sent.ok() || route_->method.server_streaming()) return Finish(sent);
    StartWriteAndFinish(&out_, {}, sent);
  }

  void ReadAhead() {
    read_.pending = true;
    StartRead(&in_);
  }

  bool Read(Message& request) override {
    if (!Await(read_)) return false;
    ByteBuffer bytes;
    bytes.Swap(&in_);
    if (route_->method.client_streaming()) ReadAhead();
    if (Parse(bytes, request)) return true;
    Fail(InvalidRequest());
    return false;
  }

  // A single response is sent together with the status.
  bool Write(const Message& response) override {
    ByteBuffer bytes = Serialize(response);
    if (!Await(write_)) return false;
    bytes.Swap(&out_);
    write_.pending = route_->method.server_streaming();
    if (write_.pending) StartWrite(&out_);
    return true;
  }

  bool abandoned() const override { return IsAbandoned(context_); }

  // Interrupts the handler's SQL, so that it commits nothing even if it takes the failed read for
  // the end of its stream.
  void Fail(const absl::Status& fault) {
    fault_.Update(fault);
    watch_->Interrupt();
  }

  void Complete(Step& step, bool ok) {
    const std::lock_guard lock(mutex_);
    step.pending = false;
    step.ok = ok;
    step_done_.notify_one();
  }

  // Returns whether a step has succeeded. It ends the call if the client stays silent for too long.
  bool Await(const Step& step) {
    const absl::Duration timeout = gate_.options_.stream_timeout;
    const auto done = [&step] { return !step.pending; };
    std::unique_lock lock(mutex_);
    if (!step_done_.wait_for(lock, absl::ToChronoMilliseconds(timeout), done)) {
      lock.unlock();
      const std::string reason =
          absl::StrCat("the client ", step.verb, " nothing for ", absl::FormatDuration(timeout),
                       ", so the server ended the call; its --stream-timeout sets that time");
      Fail(absl::DeadlineExceededError(reason));
      // TryCancel cannot give a reason.
      grpc_call_cancel_with_status(context_.c_call(), GRPC_STATUS_DEADLINE_EXCEEDED, reason.c_str(),
                                   nullptr);
      lock.lock();
      step_done_.wait(lock, done);
    }
    return step.ok && fault_.ok();
  }

  Gate& gate_;
  const Route* const route_;
  Context& context_;
  std::optional<Call> call_;
  std::optional<Watchdog::Watch> watch_;
  ByteBuffer in_;
  ByteBuffer out_;
  absl::Status fault_;  // An error of the stream itself, which overrides the handler's status.
  std::mutex mutex_;
  std::condition_variable step_done_;
  Step read_ = {"sent"};
  Step write_ = {"read"};
};

// Receives every call but those below and gRPC's own health checks.
class Gate::GenericService final : public grpc::CallbackGenericService {
 public:
  explicit GenericService(Gate& gate) : gate_(gate) {}

  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override {
    const auto found = gate_.routes_.find(context->method());
    return new BlockingCall(gate_, found == gate_.routes_.end() ? nullptr : found->second.get(),
                            *context);
  }

 private:
  Gate& gate_;
};

// Receives single predictions. To the generic service every call is a stream, which costs changes
// of thread that these calls can do without.
//
// Add each new method of the service here as WithGenericMethod_NAME. A quick prediction needs
// WithRawCallbackMethod_NAME instead, an override that calls Serve, and a handler with try_at_once.
using Generated = v1::PredictionService;
class Gate::PredictionService final
    : public Generated::WithRawCallbackMethod_Recommend<
          Generated::WithRawCallbackMethod_PredictHours<
              Generated::WithRawCallbackMethod_Ping<Generated::WithGenericMethod_BatchRecommend<
                  Generated::WithGenericMethod_BatchPredictHours<
                      Generated::WithGenericMethod_PredictRecordHours<
                          Generated::WithGenericMethod_AuditHours<Generated::Service>>>>>>> {
 public:
  explicit PredictionService(Gate& gate) : gate_(gate) {}

  using Reactor = grpc::ServerUnaryReactor;
  Reactor* Recommend(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Serve(recommend_, *context, *in, *out);
  }
  Reactor* PredictHours(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Serve(predict_hours_, *context, *in, *out);
  }
  Reactor* Ping(Context* context, const ByteBuffer* in, ByteBuffer* out) override {
    return Serve(ping_, *context, *in, *out);
  }

 private:
  // Answers on gRPC's own thread if it can, and otherwise on the pool. Either way one thread makes
  // and frees the messages' hundred allocations. Between threads that would cost a tenth of a call.
  Reactor* Serve(const Route& route, Context& context, const ByteBuffer& in, ByteBuffer& out) {
    Reactor* reactor = context.DefaultReactor();
    Call call(gate_, route, context);
    UnaryStream stream(context, in, out);
    const absl::StatusOr<const Handler*> handler = call.handler();
    std::optional<absl::Status> status;
    if (!handler.ok()) {
      status = handler.status();
    } else if (in.Length() <= kLongestQuickRequest || &route == &ping_) {
      status = (*handler)->try_at_once(stream);
    }
    if (!status && ++gate_.predictions_queued_ > gate_.options_.longest_queue) {
      --gate_.predictions_queued_;
      status = Busy();
    }
    if (status) {
      reactor->Finish(call.End(*status));
      return reactor;
    }
    boost::asio::post(pool_, [this, reactor, stream, handler, call = std::move(call)]() mutable {
      ++gate_.predictions_running_;
      --gate_.predictions_queued_;
      reactor->Finish(call.End(Run(**handler, stream)));
      --gate_.predictions_running_;
    });
    return reactor;
  }

  absl::Status Run(const Handler& handler, Stream& stream) {
    if (stream.abandoned()) return absl::DeadlineExceededError("the call expired in the queue");
    const Watchdog::Watch watch(
        gate_.watchdog_, [&] { return stream.abandoned(); }, kTimeToFillCaches, kLongestUnaryCall);
    return handler.run(stream);
  }

  Gate& gate_;
  const Route& recommend_ = *gate_.routes_.at("/maitre.v1.PredictionService/Recommend");
  const Route& predict_hours_ = *gate_.routes_.at("/maitre.v1.PredictionService/PredictHours");
  const Route& ping_ = *gate_.routes_.at("/maitre.v1.PredictionService/Ping");
  boost::asio::thread_pool pool_{std::max(kFewestPoolThreads, std::thread::hardware_concurrency())};
};

Gate::Gate(const Options& options, const Keyring& keyring, const GrpcConnections& connections,
           CallLog& log, Watchdog& watchdog, const Handlers& handlers)
    : options_(options), keyring_(keyring), connections_(connections), watchdog_(watchdog) {
  for (const auto& [name, handler] : handlers) {
    const auto* method = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(name);
    if (method == nullptr) throw std::logic_error("no proto file declares the method " + name);
    const std::string path = absl::StrCat("/", method->service()->full_name(), "/", method->name());
    routes_[path] = std::make_unique<Route>(*method, path, log, handler);
  }
  generic_service_ = std::make_unique<GenericService>(*this);
  prediction_service_ = std::make_unique<PredictionService>(*this);
}

Gate::~Gate() = default;

void Gate::Register(grpc::ServerBuilder& builder) {
  builder.RegisterCallbackGenericService(generic_service_.get());
  builder.RegisterService(prediction_service_.get());
}

}  // namespace maitre
