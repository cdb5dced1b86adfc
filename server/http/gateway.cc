#include "server/http/gateway.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/json.h"
#include "base/status.h"
#include "google/protobuf/descriptor.h"
#include "server/monitoring/call_log.h"
#include "server/rpc/call.h"

namespace maitre::http {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::Message;
using google::protobuf::MethodDescriptor;

std::unique_ptr<Message> NewMessage(const Descriptor* type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

// A browser sends this type to another origin only after a CORS preflight, which always fails here.
bool IsJson(absl::string_view content_type) {
  const absl::string_view type = content_type.substr(0, content_type.find(';'));
  return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(type), kJsonType);
}

absl::StatusOr<absl::Duration> Timeout(const Request& request) {
  const std::string text = request.header("X-Timeout");
  if (text.empty()) return absl::InfiniteDuration();
  absl::Duration timeout;
  if (absl::ParseDuration(text, &timeout) && timeout > absl::ZeroDuration()) {
    return timeout > absl::Hours(24) ? absl::InfiniteDuration() : timeout;
  }
  return absl::InvalidArgumentError("write X-Timeout as a duration, such as 250ms or 5s");
}

}  // namespace

// A gRPC call that is made for an HTTP request, with its responses as JSON. While it lives it
// counts among the gateway's calls. Destroying it cancels what is left of it.
class Gateway::RelayedCall {
 public:
  RelayedCall(Gateway& gateway, const MethodDescriptor& method, const Request& request,
              const std::string& request_id, absl::Duration timeout, const Message& message)
      : calls_(gateway.CountOf(method)),
        abandoned_(request.abandoned),
        response_(NewMessage(method.output_type())) {
    AddMetadata("authorization", request.header("Authorization"));
    AddMetadata(kRequestIdHeader, request_id);
    AddMetadata(RelayedPeerKey(), request.peer);
    context_.set_deadline(DeadlineIn(timeout));
    call_ = grpc::GenericStub(gateway.channel_).PrepareCall(&context_, request.path, &queue_);
    call_->StartCall(this);
    if (!Await()) return;
    call_->WriteLast(Serialize(message), {}, this);
    Await();  // If that failed, so will the first read.
  }

  ~RelayedCall() {
    if (!status_) {
      context_.TryCancel();
      Finish();
    }
    queue_.Shutdown();
    Await();
    --calls_;
  }

  // The next response as a line, or nothing after the last.
  absl::StatusOr<std::optional<std::string>> Next() {
    if (!status_) {
      grpc::ByteBuffer bytes;
      call_->Read(&bytes, this);
      if (Await()) {
        if (!Parse(bytes, *response_)) return absl::InternalError("a response cannot be parsed");
        return ToJsonLine(*response_);
      }
      Finish();
    }
    if (status_->ok()) return std::nullopt;
    return absl::Status(static_cast<absl::StatusCode>(status_->error_code()),
                        status_->error_message());
  }

  // The same once the HTTP status has been sent, when a failure can only be the last line.
  std::optional<std::string> NextOrError() {
    if (failed_) return std::nullopt;
    absl::StatusOr<std::optional<std::string>> line = Next();
    failed_ = !line.ok();
    if (failed_) return absl::StrCat(R"({"error":)", ErrorJson(line.status()), "}\n");
    return *std::move(line);
  }

 private:
  // gRPC aborts the process on a value that is not printable ASCII.
  void AddMetadata(const char* name, const std::string& value) {
    if (std::ranges::all_of(value, absl::ascii_isprint)) context_.AddMetadata(name, value);
  }

  // Waits for the one step in progress, and returns whether it succeeded. Meanwhile it cancels the
  // call if the HTTP client hangs up.
  bool Await() {
    constexpr absl::Duration kCheckPeriod = absl::Milliseconds(100);
    void* tag = nullptr;
    bool succeeded = false;
    while (queue_.AsyncNext(&tag, &succeeded, DeadlineIn(kCheckPeriod)) ==
           grpc::CompletionQueue::TIMEOUT) {
      if (abandoned_()) context_.TryCancel();
    }
    return succeeded;
  }

  void Finish() {
    call_->Finish(&status_.emplace(), this);
    Await();
  }

  std::atomic<int>& calls_;
  const std::function<bool()> abandoned_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  std::optional<grpc::Status> status_;  // Set once the call has finished.
  const std::unique_ptr<Message> response_;
  bool failed_ = false;
};

const MethodDescriptor* FindMethod(absl::string_view path) {
  if (!absl::StartsWith(path, "/maitre.")) return nullptr;
  const std::pair<std::string, std::string> names =
      absl::StrSplit(path.substr(1), absl::MaxSplits('/', 1));
  const auto* service =
      google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(names.first);
  return service ? service->FindMethodByName(names.second) : nullptr;
}

std::atomic<int>& Gateway::CountOf(const MethodDescriptor& method) {
  return method.server_streaming() ? streams_ : unary_calls_;
}

absl::StatusOr<Response> Gateway::Call(const MethodDescriptor& method, const Request& request,
                                       const std::string& request_id) {
  if (!channel_) return absl::UnimplementedError("this process only runs operations");
  if (method.client_streaming()) {
    return absl::UnimplementedError(
        absl::StrCat(method.name(), " takes a stream of requests, so call it by gRPC"));
  }
  if (!IsJson(request.header("Content-Type"))) {
    return WithHttpStatus(415, absl::InvalidArgumentError("send Content-Type: application/json"));
  }
  ASSIGN_OR_RETURN(const absl::Duration timeout, Timeout(request));
  ASSIGN_OR_RETURN(const std::string body, request.read_body());
  const std::unique_ptr<Message> message = NewMessage(method.input_type());
  RETURN_IF_ERROR(FromJson(body.empty() ? "{}" : body, *message));

  if (++CountOf(method) > most_calls_) {
    --CountOf(method);
    return Busy();
  }
  const auto call =
      std::make_shared<RelayedCall>(*this, method, request, request_id, timeout, *message);
  absl::StatusOr<std::optional<std::string>> first = call->Next();
  if (!first.ok()) return Response::Error(first.status());
  if (method.server_streaming()) {
    return Response{.content_type = "application/x-ndjson",
                    .body = first->value_or(""),
                    .headers = {{"X-Accel-Buffering", "no"}},  // Or nginx would hold lines back.
                    .more = [call] { return call->NextOrError(); }};
  }
  if (const auto end = call->Next(); !end.ok()) return Response::Error(end.status());
  return Response{.content_type = kJsonType, .body = std::move(*first).value_or("")};
}

}  // namespace maitre::http
