#include "clients/cli/connection/client.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <exception>
#include <random>
#include <thread>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "clients/cli/failure.h"
#include "maitre/v1/dataset_service.grpc.pb.h"
#include "maitre/v1/prediction_service.grpc.pb.h"

namespace maitre::cli {
namespace {

using google::protobuf::Message;
using google::protobuf::MethodDescriptor;

// The pause doubles with each retry, so all of them take under two seconds.
constexpr int kMostRetries = 5;
constexpr absl::Duration kFirstPause = absl::Milliseconds(50);

// An RPC is safe to repeat if it starts with one of these verbs, or if its request has an id.
constexpr absl::string_view kRepeatable[] = {"Audit",     "BatchPredict", "Cancel", "Export",
                                             "Get",       "List",         "Ping",   "Predict",
                                             "Recommend", "Render",       "Watch"};

bool IsRepeatable(const MethodDescriptor& method) {
  const auto is_verb = [&](absl::string_view verb) {
    return absl::StartsWith(method.name(), verb);
  };
  return method.input_type()->FindFieldByName("request_id") ||
         std::ranges::any_of(kRepeatable, is_verb);
}

// The RPC that takes one request of this type, and gives responses of that type.
const MethodDescriptor& FindMethod(const Message& request, const Message& response) {
  const auto& pool = *google::protobuf::DescriptorPool::generated_pool();
  for (const char* name : {"Prediction", "Dataset", "Learning", "Result", "Removal"}) {
    const auto& service = *pool.FindServiceByName(absl::StrCat("maitre.v1.", name, "Service"));
    for (int i = 0; i < service.method_count(); ++i) {
      const MethodDescriptor& method = *service.method(i);
      if (!method.client_streaming() && method.input_type() == request.GetDescriptor() &&
          method.output_type() == response.GetDescriptor()) {
        return method;
      }
    }
  }
  throw Failure(ExitCode::kFailed, absl::StrCat("no RPC answers a ", request.GetTypeName(),
                                                " with a ", response.GetTypeName()));
}

// Makes one try at a call. On the wire, an RPC with one answer is a stream of length one.
grpc::Status TryCall(const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context,
                     const MethodDescriptor& method, const Message& request, Message& response,
                     absl::FunctionRef<void()> on_answer) {
  grpc::CompletionQueue queue;
  grpc::TemplatedGenericStub<Message, Message> stub(channel);
  const std::string path = absl::StrCat("/", method.service()->full_name(), "/", method.name());
  const auto call = stub.PrepareCall(&context, path, &queue);
  // Only one step is under way at a time, so the steps need no tags of their own.
  void* tag = &queue;
  const auto await_step = [&] {
    bool succeeded = false;
    return queue.Next(&tag, &succeeded) && succeeded;
  };
  call->StartCall(tag);
  if (await_step()) {
    call->WriteLast(request, grpc::WriteOptions(), tag);
    await_step();  // If this fails, Finish says why.
    for (call->Read(&response, tag); await_step(); call->Read(&response, tag)) on_answer();
  }
  grpc::Status status;
  call->Finish(&status, tag);
  await_step();
  return status;
}

}  // namespace

std::string Client::NewRequestId() {
  std::random_device random;
  return absl::StrFormat("%08x%08x%08x%08x", random(), random(), random(), random());
}

std::unique_ptr<grpc::ClientContext> Client::NewContext() const {
  auto context = std::make_unique<grpc::ClientContext>();
  // gRPC's own call credentials would need TLS even on loopback.
  if (!token_.empty()) context->AddMetadata("authorization", "Bearer " + token_);
  return context;
}

void Client::Invoke(const Message& request, Message& response,
                    absl::FunctionRef<void()> on_answer) const {
  const MethodDescriptor& method = FindMethod(request, response);
  bool repeatable = IsRepeatable(method);
  for (int retries = 0;; ++retries) {
    const grpc::Status status = TryCall(channel_, *NewContext(), method, request, response, [&] {
      on_answer();
      if (!method.server_streaming()) return;
      // A retry would deliver the answers so far again, which is harmless only for a watch.
      repeatable = method.name() == "WatchOperation";
      retries = 0;
    });
    // gRPC cancels a call that arrives just as its server begins to stop.
    const bool lost =
        status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED;
    // Behind a load balancer, a lost connection is worth a retry. One that cannot be made is not.
    if (!lost || !repeatable || retries == kMostRetries ||
        channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
      return Check(status);
    }
    absl::SleepFor(kFirstPause * (1 << retries));
  }
}

void Client::Check(const grpc::Status& status) const {
  if (status.ok()) return;
  if (status.error_code() == grpc::UNIMPLEMENTED && status.error_message().empty()) {
    throw Failure(ExitCode::kFailed,
                  absl::StrCat(route_.address, " is not a Maitre server, or is an older one."));
  }
  // A server that is up may itself answer UNAVAILABLE, with a reason of its own.
  if (status.error_code() == grpc::UNAVAILABLE &&
      channel_->GetState(/*try_to_connect=*/false) != GRPC_CHANNEL_READY) {
    throw Failure(ExitCode::kUnreachable, UnreachableAdvice(route_));
  }
  if (status.error_code() == grpc::UNAUTHENTICATED) {
    throw Failure(ExitCode::kRefused,
                  status.error_message() + "\nGive a token in MAITRE_TOKEN or --token-file FILE.");
  }
  throw Failure::FromStatus(status.error_code(), status.error_message());
}

v1::ImportSummary Client::ImportDataset(Produce<v1::ImportDatasetRequest> produce) const {
  const auto context = NewContext();
  v1::ImportSummary summary;
  v1::DatasetService::Stub stub(channel_);
  const auto writer = stub.ImportDataset(context.get(), &summary);
  produce([&](const v1::ImportDatasetRequest& request) { return writer->Write(request); });
  writer->WritesDone();
  Check(writer->Finish());
  return summary;
}

void Client::BatchRecommend(Produce<v1::RecommendRequest> produce,
                            Receive<v1::RecommendResponse> receive) const {
  const auto context = NewContext();
  v1::PredictionService::Stub stub(channel_);
  const auto stream = stub.BatchRecommend(context.get());
  std::thread reader([&] {
    for (v1::RecommendResponse response; stream->Read(&response);) receive(response);
  });
  std::exception_ptr own_failure;
  try {
    produce([&](const v1::RecommendRequest& request) { return stream->Write(request); });
  } catch (...) {
    own_failure = std::current_exception();
  }
  stream->WritesDone();
  reader.join();
  Check(stream->Finish());  // The server's error is about an earlier request, so it wins.
  if (own_failure) std::rethrow_exception(own_failure);
}

void Client::PredictRecordHours(Produce<v1::PredictRecordHoursRequest> produce,
                                Receive<v1::PredictHoursResponse> receive) const {
  const auto context = NewContext();
  v1::PredictionService::Stub stub(channel_);
  const auto stream = stub.PredictRecordHours(context.get());
  produce([&](const v1::PredictRecordHoursRequest& request) { return stream->Write(request); });
  stream->WritesDone();
  for (v1::PredictHoursResponse response; stream->Read(&response);) receive(response);
  Check(stream->Finish());
}

}  // namespace maitre::cli
