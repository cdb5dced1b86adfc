// The only file that sees Boost.Beast, which parses requests and writes responses, and Asio under
// it. All their calls here block; Connection limits how long.
#include "server/http/session.h"

#include <atomic>
#include <exception>
#include <optional>
#include <string>
#include <utility>

// Asio 1.74 needs <utility> to come first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/status.h"
#include "google/protobuf/io/gzip_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "server/rpc/call.h"

namespace maitre::http {
namespace {

namespace asio = boost::asio;
namespace wire = boost::beast::http;
using boost::system::error_code;
using std::chrono::seconds;
using Phase = Connection::Phase;
using Socket = asio::ip::tcp::socket;

constexpr size_t kLargestHead = 32 << 10;
constexpr size_t kLargestBody = 4 << 20;  // As for a gRPC message.
// The most that is read or written at once.
constexpr size_t kPieceBytes = 16 << 10;
constexpr unsigned kHttp11 = 11;

// Longer than a balancer's usual minute, so that it never sends on a connection being closed.
constexpr seconds kIdleTime(75);
constexpr seconds kHeadTime(10);
constexpr seconds kBodyTime(30);
// How long a client may take to make room for one piece.
constexpr seconds kWriteTime(30);
constexpr seconds kLinger(2);

// What any page from here may do: load from this origin alone, and never be framed or embedded.
constexpr std::pair<const char*, const char*> kDefaultHeaders[] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
     "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
     "frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

absl::Status TooLarge() {
  return WithHttpStatus(413, absl::ResourceExhaustedError(absl::StrCat(
                                 "the request is larger than ", kLargestBody >> 20, " MB")));
}

absl::StatusOr<std::string> Decode(std::string body, const std::string& encoding) {
  if (encoding.empty() || absl::EqualsIgnoreCase(encoding, "identity")) return body;
  if (!absl::EqualsIgnoreCase(encoding, "gzip") && !absl::EqualsIgnoreCase(encoding, "deflate")) {
    return WithHttpStatus(415, absl::InvalidArgumentError("send the body plain or with gzip"));
  }
  google::protobuf::io::ArrayInputStream packed(body.data(), static_cast<int>(body.size()));
  google::protobuf::io::GzipInputStream unpacked(&packed);
  std::string text;
  const void* piece = nullptr;
  for (int size = 0; unpacked.Next(&piece, &size);) {
    text.append(static_cast<const char*>(piece), size);
    if (text.size() > kLargestBody) return TooLarge();
  }
  if (unpacked.ZlibErrorCode() < 0) return absl::InvalidArgumentError("the body's gzip is garbled");
  return text;
}

// Ends the stream, and briefly discards what the client still sends: closing a socket with unread
// data would destroy the response on its way.
void Finish(Socket& socket, Connection& connection) {
  error_code error;
  socket.shutdown(Socket::shutdown_send, error);
  connection.Await(Phase::kIdle, kLinger);
  std::string unwanted(kPieceBytes, '\0');
  while (!error && !connection.overdue()) socket.read_some(asio::buffer(unwanted), error);
}

}  // namespace

struct Sessions::Shared {
  const Settings settings;
  // Asio's sockets need one, but it never runs.
  asio::io_context context;
  std::optional<asio::ssl::context> tls;
  std::atomic<int64_t> body_bytes = 0;
};

// The requests of one connection. `Stream` is its socket, or TLS over it.
template <typename Stream>
class Sessions::Session {
 public:
  Session(Shared& shared, Connection& connection, Stream& stream)
      : shared_(shared),
        connection_(connection),
        stream_(stream),
        admission_(shared.settings.admit(connection.socket())) {}

  ~Session() { shared_.body_bytes -= body_bytes_; }

  void Run() {
    while (AwaitRequest() && ServeRequest()) connection_.NoteResponseSent();
    connection_.NoteResponseSent();
  }

 private:
  bool AwaitRequest() {
    connection_.Await(Phase::kIdle, kIdleTime);
    error_code error;
    if (input_.size() == 0) input_.commit(stream_.read_some(input_.prepare(kPieceBytes), error));
    return !error;
  }

  // Answers one request, and returns whether the connection can carry another.
  bool ServeRequest() {
    parser_.emplace();
    parser_->header_limit(kLargestHead);
    parser_->body_limit(UINT64_MAX);  // ReadBody checks the size, once the caller is admitted.
    connection_.Await(Phase::kReading, kHeadTime);
    error_code error;
    const size_t size = wire::read_header(stream_, input_, *parser_, error);
    if (error || size > kLargestHead ||
        (!Header("Transfer-Encoding").empty() && !parser_->chunked())) {
      const bool overran =
          error == wire::error::header_limit || size > kLargestHead || connection_.overdue();
      return Write(Response::Error(absl::InvalidArgumentError(
                       overran ? "the request's head is too large or too slow"
                               : "the request is not valid HTTP/1.1")),
                   /*reusable=*/false);
    }
    const auto& request = parser_->get();
    const auto target = request.target();
    Response response = shared_.settings.handler(
        {.method =
             request.method() == wire::verb::head ? "GET" : std::string(request.method_string()),
         .path = std::string(target.substr(0, target.find('?'))),
         .peer = connection_.peer(),
         .admission = admission_,
         .header = [this](const char* name) { return Header(name); },
         .read_body = [this] { return ReadBody(); },
         .abandoned = [this] { return connection_.HungUp(); }});
    std::string().swap(parser_->get().body());  // Frees what is left of a refused body.
    shared_.body_bytes -= std::exchange(body_bytes_, 0);
    // After a body that was not read to its end, the next request could not be found.
    return Write(std::move(response),
                 parser_->is_done() && parser_->keep_alive() && !connection_.retired());
  }

  std::string Header(const char* name) const { return std::string(parser_->get()[name]); }

  absl::StatusOr<std::string> ReadBody() {
    if (parser_->content_length().value_or(0) > kLargestBody) return TooLarge();
    error_code error;
    if (parser_->get().version() >= kHttp11 &&
        absl::EqualsIgnoreCase(Header("Expect"), "100-continue")) {
      connection_.Await(Phase::kWriting, kWriteTime);
      asio::write(stream_, asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), error);
    }
    connection_.Await(Phase::kReading, kBodyTime);
    std::string& body = parser_->get().body();
    while (!parser_->is_done()) {
      wire::read_some(stream_, input_, *parser_, error);
      if (error || connection_.overdue()) {
        return absl::InvalidArgumentError("the request's body is cut short, garbled or too slow");
      }
      if (body.size() > kLargestBody) return TooLarge();
      RETURN_IF_ERROR(Hold(body));
    }
    connection_.Work();
    ASSIGN_OR_RETURN(std::string text, Decode(std::move(body), Header("Content-Encoding")));
    RETURN_IF_ERROR(Hold(text));
    return text;
  }

  // Counts this request's body, at its present size, towards the memory limit for all bodies.
  absl::Status Hold(const std::string& body) {
    const int64_t more = std::ssize(body) - std::exchange(body_bytes_, std::ssize(body));
    const bool over = (shared_.body_bytes += more) > shared_.settings.body_memory_bytes;
    // Small requests are bounded by the number of connections, and go on when large ones cannot.
    return over && body.size() > kPieceBytes ? Busy() : absl::OkStatus();
  }

  // Returns whether the connection can carry another request.
  bool Write(Response from, bool reusable) {
    const auto& request = parser_->get();
    wire::response<wire::buffer_body> response;
    response.version(request.version());
    response.result(from.status);
    for (const auto& [name, value] : kDefaultHeaders) response.set(name, value);
    for (const auto& [name, value] : from.headers) response.set(name, value);
    response.set(wire::field::content_type, from.content_type);
    if (!from.more) {
      response.content_length(from.body.size());
    } else if (request.version() >= kHttp11) {
      response.chunked(true);
    } else {
      reusable = false;  // HTTP/1.0 has no chunks, so the end of the connection ends the body.
    }
    response.keep_alive(reusable);

    // A reader that comes back soon after a stream's timeout finds the error as the last line.
    const auto patience =
        kWriteTime +
        (from.more ? absl::ToChronoSeconds(shared_.settings.stream_timeout) : seconds());
    wire::response_serializer<wire::buffer_body> serializer(response);
    serializer.limit(kPieceBytes);
    const bool head_only = request.method() == wire::verb::head;
    serializer.split(head_only);
    std::optional<std::string> piece = std::move(from.body);
    const auto offer = [&] {
      const bool empty = !piece || piece->empty();
      response.body() = {empty ? nullptr : piece->data(), empty ? 0 : piece->size(),
                         from.more && piece};
    };
    for (offer(); !(head_only ? serializer.is_header_done() : serializer.is_done());) {
      connection_.Await(Phase::kWriting, patience);
      error_code error;
      wire::write_some(stream_, serializer, error);
      if (error == wire::error::need_buffer) {
        connection_.Work();
        piece = from.more();
        offer();
      } else if (error) {
        return false;
      }
    }
    return reusable;
  }

  Shared& shared_;
  Connection& connection_;
  Stream& stream_;
  const absl::Status admission_;
  // Room for a whole head, and for the piece that shows it to be too large.
  boost::beast::flat_buffer input_{kLargestHead + kPieceBytes};
  std::optional<wire::request_parser<wire::string_body>> parser_;
  int64_t body_bytes_ = 0;
};

Sessions::Sessions(Settings settings) : shared_(new Shared{std::move(settings)}) {
  if (SSL_CTX* tls = shared_->settings.tls.get()) {
    SSL_CTX_up_ref(tls);  // Asio takes a reference over.
    shared_->tls.emplace(tls);
  }
}

Sessions::~Sessions() = default;

void Sessions::Serve(Connection& connection) try {
  // Asio must be told a protocol, but never uses it for a socket that is already connected.
  Socket socket(shared_->context, asio::ip::tcp::v6(), connection.socket());
  const absl::Cleanup giving_back = [&socket] { socket.release(); };
  if (shared_->tls) {
    asio::ssl::stream<Socket&> stream(socket, *shared_->tls);
    connection.Await(Phase::kIdle, kIdleTime);
    stream.handshake(asio::ssl::stream_base::server);
    Session(*shared_, connection, stream).Run();
    // Sends TLS's close_notify, without waiting for the client's.
    SSL_set_shutdown(stream.native_handle(), SSL_RECEIVED_SHUTDOWN);
    connection.Await(Phase::kWriting, kLinger);
    stream.shutdown();
  } else {
    Session(*shared_, connection, socket).Run();
  }
  Finish(socket, connection);
} catch (const std::exception&) {
  // The client has gone or does not speak TLS, or memory ran out. Only this connection ends.
}

}  // namespace maitre::http
