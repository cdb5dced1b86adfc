#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "clients/cli/connection/channel.h"
#include "google/protobuf/empty.pb.h"
#include "maitre/v1/audit.pb.h"
#include "maitre/v1/dataset.pb.h"
#include "maitre/v1/dataset_service.pb.h"
#include "maitre/v1/learning_service.pb.h"
#include "maitre/v1/operation.pb.h"
#include "maitre/v1/prediction.pb.h"
#include "maitre/v1/prediction_service.pb.h"
#include "maitre/v1/recommendation.pb.h"
#include "maitre/v1/result_service.pb.h"

namespace grpc {
class ClientContext;
class Status;
}  // namespace grpc

namespace maitre::cli {

// Makes blocking calls to the server. The type of the request chooses the RPC:
//
//   const v1::Dataset dataset = client.Call<v1::Dataset>(get_dataset_request);
//
// A call throws a Failure if the server refuses it or cannot be reached. gRPC's headers are slow to
// compile, so only client.cc includes them.
class Client {
 public:
  // Called with each answer of a stream.
  template <typename Response>
  using Receive = absl::FunctionRef<void(const Response&)>;

  // Sends one streamed request. False means that the server has ended the call.
  template <typename Request>
  using Send = absl::FunctionRef<bool(const Request&)>;

  // Passes each request of a stream to Send, and stops as soon as Send returns false.
  template <typename Request>
  using Produce = absl::FunctionRef<void(Send<Request>)>;

  // The getter of a repeated field, such as &v1::ListModelsResponse::models.
  template <typename Page, typename Item>
  using ItemsOf = const google::protobuf::RepeatedPtrField<Item>& (Page::*)() const;

  // Connects at the first call.
  explicit Client(const Route& route)
      : route_(route), token_(TokenOf(route)), channel_(OpenChannel(route)) {}

  const Route& route() const { return route_; }

  // Calls an RPC that has one answer. An empty request_id is filled in, to make retries safe.
  template <typename Response, typename Request>
  Response Call(Request request) const {
    if constexpr (requires { request.request_id(); }) {
      if (request.request_id().empty()) request.set_request_id(NewRequestId());
    }
    Response response;
    Invoke(request, response, [] {});
    return response;
  }

  // Calls an RPC that streams its answers.
  template <typename Response>
  void Stream(const google::protobuf::Message& request, Receive<Response> receive) const {
    Response response;
    Invoke(request, response, [&] { receive(response); });
  }

  // Calls a List RPC, and gathers the items of all its pages.
  template <typename Request, typename Page, typename Item>
  std::vector<Item> List(Request request, ItemsOf<Page, Item> items) const {
    std::vector<Item> all;
    for (bool more = true; std::exchange(more, false);) {
      const Page page = Call<Page>(request);
      all.insert(all.end(), (page.*items)().begin(), (page.*items)().end());
      if constexpr (requires { page.next_page_token(); }) {
        request.set_page_token(page.next_page_token());
        more = !page.next_page_token().empty();
      }
    }
    return all;
  }

  // The three RPCs that stream their requests. They are never retried.
  v1::ImportSummary ImportDataset(Produce<v1::ImportDatasetRequest> produce) const;
  void PredictRecordHours(Produce<v1::PredictRecordHoursRequest> produce,
                          Receive<v1::PredictHoursResponse> receive) const;
  // `receive` runs on a second thread, so that neither side waits for the other's buffers, and must
  // not throw. If `produce` throws, the requests before that are still answered.
  void BatchRecommend(Produce<v1::RecommendRequest> produce,
                      Receive<v1::RecommendResponse> receive) const;

 private:
  static std::string NewRequestId();

  // A context for one call, which carries the token. Destroying it cancels an unfinished call.
  std::unique_ptr<grpc::ClientContext> NewContext() const;

  // Sends the request, with retries. Reads each answer into `response`, then calls `on_answer`.
  void Invoke(const google::protobuf::Message& request, google::protobuf::Message& response,
              absl::FunctionRef<void()> on_answer) const;

  // Throws a Failure, with advice for the user, unless the status is OK.
  void Check(const grpc::Status& status) const;

  Route route_;
  std::string token_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace maitre::cli
