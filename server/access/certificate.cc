#include "server/access/certificate.h"

#include <openssl/ssl.h>

#include <ctime>

#include "absl/strings/str_cat.h"
#include "engine/records/status.h"
#include "server/access/secret_file.h"

namespace maitre {

absl::StatusOr<Certificate> Certificate::Load(const std::filesystem::path& chain_file,
                                              const std::filesystem::path& key_file) {
  Certificate certificate;
  ASSIGN_OR_RETURN(certificate.chain_pem, ReadSecretFile(chain_file));
  ASSIGN_OR_RETURN(certificate.key_pem, ReadSecretFile(key_file));
  SSL_CTX* context = SSL_CTX_new(TLS_server_method());
  certificate.context.reset(context, SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  // Otherwise OpenSSL asks for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, chain_file.c_str()) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("--tls-cert: ", chain_file.string(), " holds no usable PEM certificate"));
  }
  if (SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat("--tls-key: ", key_file.string(), " must hold the private key of ",
                     chain_file.string(), ", as PEM with no passphrase"));
  }
  std::tm expiry{};
  ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(context)), &expiry);
  certificate.expiry = absl::FromTM(expiry, absl::UTCTimeZone());
  return certificate;
}

}  // namespace maitre
