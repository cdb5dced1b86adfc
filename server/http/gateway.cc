#include "server/http/gateway.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/json.h"
#include "base/status.h"
#include "google/protobuf/descriptor.h"
#include "server/http/relayed_call.h"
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

// A browser sends this type to another origin only with leave, which it never gets.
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

// The responses of one call, as JSON. While it lives it counts among the gateway's calls.
class Gateway::Answers {
 public:
  Answers(Gateway& gateway, const MethodDescriptor& method, RelayedCall::Terms terms,
          const Message& request)
      : calls_(gateway.CountOf(method)),
        call_(gateway.channel_, std::move(terms), request),
        response_(NewMessage(method.output_type())) {}
  ~Answers() { --calls_; }

  // The next response as a line, or nothing after the last.
  absl::StatusOr<std::optional<std::string>> Next() {
    if (call_.Read(*response_)) return ToJsonLine(*response_);
    RETURN_IF_ERROR(call_.status());
    return std::nullopt;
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
  std::atomic<int>& calls_;
  RelayedCall call_;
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
  RelayedCall::Terms terms = {.path = request.path,
                              .metadata = {{"authorization", request.header("Authorization")},
                                           {kRequestIdHeader, request_id},
                                           {RelayedPeerKey(), request.peer}},
                              .timeout = timeout,
                              .abandoned = request.abandoned};
  const auto answers = std::make_shared<Answers>(*this, method, std::move(terms), *message);
  absl::StatusOr<std::optional<std::string>> first = answers->Next();
  if (!first.ok()) return Response::Error(first.status());
  if (method.server_streaming()) {
    return Response{.content_type = "application/x-ndjson",
                    .body = first->value_or(""),
                    .headers = {{"X-Accel-Buffering", "no"}},  // Or nginx would hold lines back.
                    .more = [answers] { return answers->NextOrError(); }};
  }
  if (const auto end = answers->Next(); !end.ok()) return Response::Error(end.status());
  return Response{.content_type = kJsonType, .body = std::move(*first).value_or("")};
}

}  // namespace maitre::http
