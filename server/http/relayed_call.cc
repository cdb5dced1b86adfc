#include "server/http/relayed_call.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "server/rpc/call.h"

namespace maitre::http {
namespace {

using google::protobuf::Message;

// How soon a call is cancelled once its client has gone.
constexpr absl::Duration kWatchPeriod = absl::Milliseconds(100);

}  // namespace

struct RelayedCall::Stream {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<Message, Message>> call;
};

RelayedCall::RelayedCall(const std::shared_ptr<grpc::Channel>& channel, Terms terms,
                         const Message& request)
    : abandoned_(std::move(terms.abandoned)), stream_(std::make_unique<Stream>()) {
  for (const auto& [name, value] : terms.metadata) {
    // gRPC aborts the process on any other value.
    if (std::ranges::all_of(value, absl::ascii_isprint)) stream_->context.AddMetadata(name, value);
  }
  stream_->context.set_deadline(DeadlineIn(terms.timeout));
  stream_->call = grpc::TemplatedGenericStub<Message, Message>(channel).PrepareCall(
      &stream_->context, terms.path, &stream_->queue);
  stream_->call->StartCall(this);
  if (!Await()) return;
  stream_->call->WriteLast(request, {}, this);
  Await();  // If that failed, so will the first read.
}

RelayedCall::~RelayedCall() {
  if (!finished_) {
    stream_->context.TryCancel();
    Finish();
  }
  stream_->queue.Shutdown();
  Await();
}

bool RelayedCall::Read(Message& response) {
  if (finished_) return false;
  stream_->call->Read(&response, this);
  if (Await()) return true;
  Finish();
  return false;
}

bool RelayedCall::Await() {
  void* tag = nullptr;
  bool succeeded = false;
  while (stream_->queue.AsyncNext(&tag, &succeeded, DeadlineIn(kWatchPeriod)) ==
         grpc::CompletionQueue::TIMEOUT) {
    if (abandoned_()) stream_->context.TryCancel();
  }
  return succeeded;
}

void RelayedCall::Finish() {
  grpc::Status status;
  stream_->call->Finish(&status, this);
  Await();
  status_ = {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  finished_ = true;
}

}  // namespace maitre::http
