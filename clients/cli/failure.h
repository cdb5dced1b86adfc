#pragma once

#include <stdexcept>
#include <string>

#include "absl/status/status.h"

namespace maitre::cli {

enum class ExitCode {
  kSuccess = 0,
  kFailed = 1,
  kBadInput = 2,
  kUnreachable = 3,
  kNotPossible = 4,  // The request is valid, but the stored data does not allow it.
  kRefused = 5,      // The token is missing, unknown or of too low a role.
  kHeldBack = 6,     // A retrained version failed its check, and is not live.
};

// Ends the command. No command recovers from an error, so all are thrown, and main() prints the
// message and exits with the code.
class Failure : public std::runtime_error {
 public:
  Failure(ExitCode code, const std::string& message) : runtime_error(message), code_(code) {}

  // Bad input: the user gave a value that is not of the right form.
  static Failure Expected(const std::string& form, const std::string& given) {
    return {ExitCode::kBadInput, "expected " + form + ", not \"" + given + "\""};
  }

  // Chooses the exit code for a status code, such as a call or a failed operation gives.
  static Failure FromStatus(int status_code, const std::string& message) {
    switch (static_cast<absl::StatusCode>(status_code)) {
      case absl::StatusCode::kInvalidArgument:
      case absl::StatusCode::kNotFound:
      case absl::StatusCode::kAlreadyExists:
      case absl::StatusCode::kOutOfRange:
        return {ExitCode::kBadInput, message};
      case absl::StatusCode::kFailedPrecondition:
        return {ExitCode::kNotPossible, message};
      case absl::StatusCode::kUnauthenticated:
      case absl::StatusCode::kPermissionDenied:
        return {ExitCode::kRefused, message};
      case absl::StatusCode::kUnavailable:
        return {ExitCode::kUnreachable, message};
      default:
        return {ExitCode::kFailed, message};
    }
  }

  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

}  // namespace maitre::cli
