// The only file that sees cpp-httplib, which parses requests and writes responses. Its own
// listener is not used: that gives each connection one of a few threads for as long as the client
// likes, bounds no header block, and reads the body of a refused request as the next request.
#include "server/http/session.h"

#include <httplib.h>

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace maitre::http {
namespace {

using std::chrono::seconds;

constexpr size_t kLongestPath = 256;
constexpr size_t kLargestHead = 32 << 10;
constexpr size_t kLargestBody = 4 << 20;  // As for a gRPC message.
// Longer than a balancer's usual minute, so that it never sends on a connection being closed.
constexpr seconds kIdleTime(75);
constexpr seconds kHeadTime(10);
constexpr seconds kBodyTime(30);

// It has the methods that any version of the library asks for, so none is marked `override`.
// NOLINTBEGIN(modernize-use-override,readability-identifier-naming,readability-convert-member-functions-to-static)
class Stream final : public httplib::Stream {
 public:
  explicit Stream(Connection& connection) : connection_(connection) {}

  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  ssize_t read(char* data, size_t size) { return connection_.Read(data, size); }
  ssize_t write(const char* data, size_t size) { return connection_.Write(data, size); }
  void get_remote_ip_and_port(std::string&, int&) const {}
  void get_local_ip_and_port(std::string&, int&) const {}
  socket_t socket() const { return connection_.socket(); }
  time_t duration() const { return 0; }

 private:
  Connection& connection_;
};
// NOLINTEND(modernize-use-override,readability-identifier-naming,readability-convert-member-functions-to-static)

bool HasBody(const httplib::Request& request) {
  return request.has_header("Transfer-Encoding") ||
         (request.has_header("Content-Length") &&
          request.get_header_value("Content-Length") != "0");
}

void Fill(Response from, httplib::Response& to) {
  to.status = from.status;
  // What any page from here may do: load from this origin alone, and never be framed or embedded.
  from.headers.insert(
      {{"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"X-Frame-Options", "DENY"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       {"Cache-Control", "no-store"}});
  for (const auto& [name, value] : from.headers) to.set_header(name, value);
  if (!from.more) {
    to.set_content(from.body, from.content_type);
    return;
  }
  to.set_chunked_content_provider(
      from.content_type,
      [first = std::move(from.body), more = std::move(from.more)](size_t, httplib::DataSink& sink) {
        for (std::optional<std::string> piece = first; piece; piece = more()) {
          if (!piece->empty() && !sink.write(piece->data(), piece->size())) return false;
        }
        sink.done();
        return true;
      });
}

class Session final : public httplib::Server {
 public:
  Session(Connection& connection, absl::Status admission, const http::Handler& handler)
      : connection_(connection), admission_(std::move(admission)), handler_(handler) {
    svr_sock_ = connection.socket();  // Without one, the library takes itself to be stopping.
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      // Only a route can read a body, and routes are matched by a regex that recurses.
      if (request.method == "POST" && request.path.size() <= kLongestPath) {
        return HandlerResponse::Unhandled;
      }
      Answer(request, nullptr, response);
      return HandlerResponse::Handled;
    });
    Post("[^]*", [this](const httplib::Request& request, httplib::Response& response,
                        const httplib::ContentReader& body) { Answer(request, &body, response); });
    set_error_handler(HandlerWithResponse([this](const auto&, httplib::Response& response) {
      if (!response.body.empty()) return HandlerResponse::Unhandled;
      const char* fault = connection_.overran() ? "the request's head is too large or too slow"
                                                : "the request is not valid HTTP/1.1";
      Fill(Response::Error(WithHttpStatus(response.status, absl::InvalidArgumentError(fault))),
           response);
      return HandlerResponse::Handled;
    }));
    set_post_routing_handler([this](const auto&, httplib::Response& response) {
      response.headers.erase("Keep-Alive");
      if (!Reusable() && !response.has_header("Connection")) {
        response.set_header("Connection", "close");
      }
    });
  }

  // False if the connection can carry no other.
  bool ServeRequest() {
    if (!connection_.AwaitRequest(kIdleTime)) return false;
    connection_.Allow(kLargestHead, kHeadTime);
    read_whole_ = false;
    bool closed = false;
    const bool written = Process(Stream(connection_), closed);
    connection_.set_working(false);
    return written && !closed && Reusable();
  }

 private:
  bool Reusable() const { return read_whole_ && !connection_.retired(); }

  // A template, so that only the call that this version of the library has is compiled.
  template <typename AnyStream>
  bool Process(AnyStream stream, bool& closed) {
    const auto simplify = [](httplib::Request& request) {
      request.headers.erase("Accept-Encoding");  // The library's Brotli takes a second a megabyte.
      request.ranges.clear();
    };
    if constexpr (requires { this->process_request(stream, false, closed, simplify); }) {
      return this->process_request(stream, false, closed, simplify);
    } else {
      return this->process_request(stream, "", 0, "", 0, false, closed, simplify);
    }
  }

  void Answer(const httplib::Request& request, const httplib::ContentReader* body,
              httplib::Response& response) {
    read_whole_ = !HasBody(request);
    Fill(handler_({.method = request.method == "HEAD" ? "GET" : request.method,
                   .path = request.path,
                   .peer = connection_.peer(),
                   .admission = admission_,
                   .header = [&](const char* name) { return request.get_header_value(name); },
                   .read_body = [&] { return ReadBody(request, body); },
                   .abandoned = [this] { return connection_.HungUp(); }}),
         response);
  }

  absl::StatusOr<std::string> ReadBody(const httplib::Request& request,
                                       const httplib::ContentReader* reader) {
    std::string body;
    if (reader && HasBody(request)) {
      size_t size = 0;
      bool fits = !absl::SimpleAtoi(request.get_header_value("Content-Length"), &size) ||
                  size <= kLargestBody;
      connection_.Allow(2 * kLargestBody, kBodyTime);  // With room for the framing of chunks.
      read_whole_ = fits && (*reader)([&](const char* data, size_t length) {
                      body.append(data, length);
                      return fits = body.size() <= kLargestBody;
                    });
      if (!fits) {
        return WithHttpStatus(413, absl::ResourceExhaustedError(absl::StrCat(
                                       "the request is larger than ", kLargestBody >> 20, " MB")));
      }
      if (!read_whole_) {
        return absl::InvalidArgumentError("the request's body is cut short, garbled or too slow");
      }
    }
    connection_.set_working(true);
    return body;
  }

  Connection& connection_;
  const absl::Status admission_;
  const http::Handler& handler_;
  // Whether the next byte is known to begin another request.
  bool read_whole_ = false;
};

}  // namespace

void Converse(Connection& connection, const absl::Status& admission, const Handler& handler) {
  for (Session session(connection, admission, handler); session.ServeRequest();) {
  }
  connection.Finish();
}

}  // namespace maitre::http
