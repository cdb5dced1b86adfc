#include "server/access/certificate.h"

#include <fcntl.h>
#include <openssl/ssl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/status.h"
#include "server/access/secret_file.h"
#include "server/log.h"

namespace maitre {
namespace {

std::shared_ptr<SSL_CTX> NewContext() {
  SSL_CTX* context = SSL_CTX_new(TLS_server_method());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  // Otherwise OpenSSL asks for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  return {context, SSL_CTX_free};
}

int NewMemoryFile() { return memfd_create("certificate", MFD_CLOEXEC); }

std::string PathOf(int file) { return absl::StrCat("/proc/self/fd/", file); }

}  // namespace

absl::StatusOr<std::unique_ptr<Certificate>> Certificate::Open(
    const std::filesystem::path& chain_file, const std::filesystem::path& key_file) {
  auto certificate = absl::WrapUnique(new Certificate(chain_file, key_file));
  const auto take = [self = certificate.get()](const Secrets& texts) {
    return texts.ok() ? self->Take(texts->front(), texts->back()) : texts.status();
  };
  const Secrets first = ReadSecretFiles({chain_file, key_file});
  RETURN_IF_ERROR(take(first));
  certificate
      ->follower_ = FollowSecretFiles({chain_file, key_file}, first, [take](const Secrets& now) {
    const absl::Status taken = take(now);
    if (taken.ok()) return LogInfo("read the certificate again");
    LogWarning("keeping the certificate read before", {{"error", std::string(taken.message())}});
  });
  return certificate;
}

Certificate::Certificate(std::filesystem::path chain_file, std::filesystem::path key_file)
    : chain_file_(std::move(chain_file)),
      key_file_(std::move(key_file)),
      front_(NewContext()),
      checked_(NewMemoryFile()) {
  const auto choose = [](SSL* connection, int*, void* self) {
    return SSL_set_SSL_CTX(connection, static_cast<Certificate*>(self)->current().get())
               ? SSL_CLIENT_HELLO_SUCCESS
               : SSL_CLIENT_HELLO_ERROR;
  };
  SSL_CTX_set_client_hello_cb(front_.get(), choose, this);
}

Certificate::~Certificate() {
  follower_ = {};
  close(checked_);
}

absl::Status Certificate::Take(const std::string& chain, const std::string& key) {
  constexpr char kFailure[] = "cannot keep the certificate in memory";
  const std::string both = chain == key ? chain : absl::StrCat(chain, "\n", key);
  const int file = NewMemoryFile();
  const absl::Cleanup closing = [file] { close(file); };
  if (file < 0 || write(file, both.data(), both.size()) != std::ssize(both)) {
    return absl::ErrnoToStatus(errno, kFailure);
  }
  const std::shared_ptr<SSL_CTX> context = NewContext();
  if (SSL_CTX_use_certificate_chain_file(context.get(), PathOf(file).c_str()) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("--tls-cert: ", chain_file_.string(), " holds no usable PEM certificate"));
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), PathOf(file).c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("--tls-key: ", key_file_.string(), " must hold the private key of ",
                     chain_file_.string(), ", as PEM with no passphrase"));
  }
  if (dup3(file, checked_, O_CLOEXEC) < 0) return absl::ErrnoToStatus(errno, kFailure);
  {
    const std::lock_guard lock(mutex_);
    current_ = context;
  }
  if (expiry() < absl::Now()) {
    LogWarning("the certificate has expired, so clients will refuse it",
               {{"path", chain_file_.string()}});
  }
  return absl::OkStatus();
}

std::shared_ptr<SSL_CTX> Certificate::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

std::string Certificate::checked_file() const { return PathOf(checked_); }

absl::Time Certificate::expiry() const {
  std::tm time{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(current().get())), &time);
  return absl::FromTM(time, absl::UTCTimeZone());
}

}  // namespace maitre
