// Loads a server with calls of PredictionService, and prints its figures as one JSON object.
//
//   load MODE SECONDS METHOD REQUESTS ADDRESS...
//
// REQUESTS holds one JSON request a line. They are sent in turn, and from the top again if the time
// allows. Each answer is parsed, and any error ends the run. The modes are:
//
//   latency        One call at a time, each followed by a Ping, so that both meet the same load.
//   sized-latency  The same, but each Ping is as large as the request before it.
//   serial         One call at a time, with no Ping.
//   throughput     64 calls in flight, over one connection to each address.
#include <google/protobuf/util/json_util.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "maitre/v1/prediction_service.grpc.pb.h"

namespace maitre {
namespace {

using Clock = std::chrono::steady_clock;
using google::protobuf::Message;
using Seconds = std::chrono::duration<double>;
using Stub = grpc::TemplatedGenericStub<Message, Message>;

constexpr size_t kInFlight = 64;

[[noreturn]] void Fail(const std::string& why) {
  std::cerr << "load: " << why << "\n";
  std::_Exit(EXIT_FAILURE);
}

struct Method {
  explicit Method(const std::string& name) : path("/maitre.v1.PredictionService/" + name) {
    const auto* method = v1::PingRequest::descriptor()->file()->service(0)->FindMethodByName(name);
    if (method == nullptr) Fail("there is no method " + name);
    auto* const factory = google::protobuf::MessageFactory::generated_factory();
    request = factory->GetPrototype(method->input_type());
    response = factory->GetPrototype(method->output_type());
  }

  std::string path;
  const Message* request;
  const Message* response;
};

class Requests {
 public:
  Requests(const Method& method, const std::string& file) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      Message* request = all_.emplace_back(method.request->New()).get();
      const auto status = google::protobuf::util::JsonStringToMessage(line, request);
      if (!status.ok()) Fail(status.ToString());
    }
    if (all_.empty()) Fail("there are no requests in " + file);
  }

  const Message& Next() { return *all_[sent_++ % all_.size()]; }

 private:
  std::vector<std::unique_ptr<Message>> all_;
  size_t sent_ = 0;
};

Stub Connect(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  return Stub(grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
}

// One call at a time of one method. The queue's tag for a call is its Caller.
class Caller {
 public:
  Caller(Stub& stub, const Method& method, grpc::CompletionQueue& queue)
      : stub_(stub), method_(method), queue_(queue), response_(method.response->New()) {}

  void Start(const Message& request) {
    reader_.reset();
    reader_ = stub_.PrepareUnaryCall(&context_.emplace(), method_.path, request, &queue_);
    reader_->StartCall();
    reader_->Finish(response_.get(), &status_, this);
  }

  // Waits for the next call of any caller to end.
  static Caller& Await(grpc::CompletionQueue& queue) {
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    Caller& caller = *static_cast<Caller*>(tag);
    if (!caller.status_.ok()) Fail(caller.status_.error_message());
    return caller;
  }

  double Microseconds(const Message& request) {
    const Clock::time_point start = Clock::now();
    Start(request);
    Await(queue_);
    return 1e6 * Seconds(Clock::now() - start).count();
  }

 private:
  Stub& stub_;
  const Method& method_;
  grpc::CompletionQueue& queue_;
  std::unique_ptr<Message> response_;
  grpc::Status status_;
  std::optional<grpc::ClientContext> context_;
  std::unique_ptr<grpc::ClientAsyncResponseReader<Message>> reader_;
};

double Percentile(std::vector<double>& values, size_t percent) {
  const auto place = values.begin() + std::ssize(values) * percent / 100;
  std::ranges::nth_element(values, place);
  return *place;
}

void MeasureLatency(Stub& stub, const Method& method, Requests& requests, Seconds span,
                    const std::string& mode) {
  grpc::CompletionQueue queue;
  const Method ping("Ping");
  Caller caller(stub, method, queue);
  Caller pinger(stub, ping, queue);
  v1::PingRequest empty;
  pinger.Microseconds(empty);  // Connects.
  std::vector<double> calls;
  std::vector<double> pings;
  for (const auto end = Clock::now() + span; calls.empty() || Clock::now() < end;) {
    const Message& request = requests.Next();
    if (mode == "sized-latency") empty.mutable_payload()->resize(request.ByteSizeLong(), 'x');
    calls.push_back(caller.Microseconds(request));
    pings.push_back(mode == "serial" ? 0 : pinger.Microseconds(empty));
  }
  std::cout << R"({"calls": )" << calls.size();
  for (const size_t percent : {50, 99}) {
    std::cout << R"(, "p)" << percent << R"(": )" << Percentile(calls, percent) << R"(, "empty_p)"
              << percent << R"(": )" << Percentile(pings, percent);
  }
  std::cout << "}" << std::endl;
}

void MeasureThroughput(std::span<Stub> stubs, const Method& method, Requests& requests,
                       Seconds span) {
  grpc::CompletionQueue queue;
  std::vector<std::unique_ptr<Caller>> callers;
  const Clock::time_point start = Clock::now();
  for (size_t i = 0; i < kInFlight; ++i) {
    callers.push_back(std::make_unique<Caller>(stubs[i % stubs.size()], method, queue));
    callers.back()->Start(requests.Next());
  }
  size_t calls = 0;
  for (size_t flying = kInFlight; flying > 0; ++calls) {
    Caller& caller = Caller::Await(queue);
    if (Clock::now() < start + span) {
      caller.Start(requests.Next());
    } else {
      --flying;
    }
  }
  std::cout << R"({"calls": )" << calls << R"(, "per_second": )"
            << calls / Seconds(Clock::now() - start).count() << "}" << std::endl;
}

void Run(const std::vector<std::string>& words) {
  if (words.size() < 5) Fail("see the top of bench/load.cc for the arguments");
  const std::string& mode = words[0];
  const Seconds span(std::stod(words[1]));
  const Method method(words[2]);
  Requests requests(method, words[3]);
  std::vector<Stub> stubs;
  for (const std::string& address : std::span(words).subspan(4)) stubs.push_back(Connect(address));
  if (mode == "throughput") {
    MeasureThroughput(stubs, method, requests, span);
  } else if (mode == "serial" || mode == "latency" || mode == "sized-latency") {
    MeasureLatency(stubs.front(), method, requests, span, mode);
  } else {
    Fail("there is no mode " + mode);
  }
}

}  // namespace
}  // namespace maitre

int main(int argc, char** argv) {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As the server does.
  maitre::Run({argv + 1, argv + argc});
}
