// Which calls the command line repeats when a server is lost or says UNAVAILABLE.
#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace maitre::cli {

// The pauses between the tries of one call: under two seconds in all.
class Retries {
 public:
  // `request_type` is the name of the call's request message. A call that is not safe to repeat
  // gets no second try.
  explicit Retries(absl::string_view request_type);

  // Waits for the next try. False if there is none.
  bool Wait();

  // Says that a streamed answer has been passed on. Only a watch can be taken up after that.
  void NoteAnswer();

 private:
  bool resumable_;
  int left_;
};

// Makes a retry of Train or Evaluate safe.
std::string NewRequestId();

}  // namespace maitre::cli
