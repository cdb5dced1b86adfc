#include "server/retention/kept_revision.h"

#include "base/status.h"
#include "storage/datasets/pruned.h"

namespace maitre {
namespace {

// A second try fails only if a write and a pruning both come while it runs.
constexpr int kMostTries = 3;

// Notes whether a response has been sent.
class WatchedStream : public Stream {
 public:
  explicit WatchedStream(Stream& stream) : stream_(stream) {}

  bool Read(google::protobuf::Message& request) override { return stream_.Read(request); }
  bool Write(const google::protobuf::Message& response) override {
    written_ = true;
    return stream_.Write(response);
  }
  bool abandoned() const override { return stream_.abandoned(); }

  bool written() const { return written_; }

 private:
  Stream& stream_;
  bool written_ = false;
};

}  // namespace

absl::Status AnswerFromKeptRevision(LoadedModels& models, Stream& stream,
                                    absl::FunctionRef<absl::Status(Stream&)> answer) {
  WatchedStream watched(stream);
  for (int tries = 1;; ++tries) {
    absl::Status status = answer(watched);
    if (!storage::IsPruned(status)) return status;
    if (watched.written() || tries == kMostTries) {
      return absl::AbortedError(
          "the revision that this call was reading has been pruned; call again, and give such "
          "calls more time with `maitre retention set --keep-for`");
    }
    RETURN_IF_ERROR(models.Refresh());
  }
}

}  // namespace maitre
