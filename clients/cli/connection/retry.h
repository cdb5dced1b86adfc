// Which calls the command line repeats when a server is lost or says UNAVAILABLE.
#pragma once

#include <string>

#include "google/protobuf/descriptor.h"

namespace maitre::cli {

// The pauses between the tries of one call: under two seconds in all.
class Retries {
 public:
  // A call that is not safe to repeat gets no second try. One whose request has a request_id is
  // safe, and the caller must set it.
  explicit Retries(const google::protobuf::Descriptor& request_type);

  // Waits for the next try. False if there is none.
  bool Wait();

  // Says that a streamed answer has been passed on. Only a watch can be taken up after that.
  void NoteAnswer();

 private:
  bool resumable_;
  int left_;
};

// Makes a retry of a write safe.
std::string NewRequestId();

}  // namespace maitre::cli
