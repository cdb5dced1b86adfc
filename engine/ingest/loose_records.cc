#include "engine/ingest/loose_records.h"

#include <map>
#include <optional>
#include <utility>

#include "base/status.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/file_reader.h"
#include "engine/ingest/import_limits.h"
#include "engine/records/business.h"

namespace maitre {
namespace {

absl::Status CheckCount(int64_t count, int most, absl::string_view things) {
  if (count <= most) return absl::OkStatus();
  return BadInput("one call takes up to ", most, " ", things,
                  "; split them by restaurant, or import them");
}

// Reads the current file, and then moves on to the next.
class Pieces : public ByteSource {
 public:
  explicit Pieces(const std::function<bool(FilePiece&)>& next) : next_(next) { Advance(); }

  // The name of the file that Read gives from now on, if there is one more.
  std::optional<std::string> NextFile() {
    if (ended_) return std::nullopt;
    return file_ = piece_.file;
  }

  absl::StatusOr<absl::string_view> Read() override {
    for (bytes_.clear(); bytes_.empty() && !ended_ && piece_.file == file_; Advance()) {
      bytes_ = std::exchange(piece_.bytes, {});
    }
    return bytes_;
  }

 private:
  void Advance() { ended_ = !next_(piece_); }

  const std::function<bool(FilePiece&)>& next_;
  FilePiece piece_;  // The first that has not been read.
  bool ended_ = false;
  std::string file_;
  std::string bytes_;
};

// Keeps the restaurants, and the last review with each key.
class SnapshotSink : public RecordSink {
 public:
  Snapshot Build() && {
    for (auto& [key, kept] : reviews_) {
      builder_.Add(Review{key, kept.business_id, kept.user_id, kept.text, kept.stars, kept.date});
    }
    return std::move(builder_).Build();
  }

 private:
  struct Kept {
    std::string business_id, user_id, text;
    std::optional<float> stars;
    std::optional<int64_t> date;
  };

  absl::Status AddBusiness(const v1::Business& business, FieldSet) override {
    if (!IsRestaurant(business)) return absl::OkStatus();
    builder_.Add(business);
    return CheckCount(++restaurants_, kMostLooseRestaurants, "restaurants");
  }

  // Hours are inferred from reviews alone.
  absl::Status AddEvent(const Event&, FieldSet) override { return absl::OkStatus(); }

  absl::Status AddReview(const Review& review, FieldSet) override {
    reviews_[std::string(review.key)] = {std::string(review.business_id),
                                         std::string(review.user_id), std::string(review.text),
                                         review.stars, review.unix_seconds};
    return CheckCount(std::ssize(reviews_), kMostLooseReviews, "reviews");
  }

  Snapshot::Builder builder_;
  int restaurants_ = 0;
  std::map<std::string, Kept> reviews_;
};

}  // namespace

absl::StatusOr<Snapshot> ReadLooseRecords(const std::function<bool(FilePiece&)>& next) {
  const v1::ImportDatasetRequest::Start options;
  v1::ImportSummary summary;
  ImportReport report(/*skip_bad_rows=*/false, summary);
  SnapshotSink sink;
  Intake intake(options, sink, report);
  Layouts layouts;
  FileReader files(options, layouts, intake, report, kMostLooseBytes);
  Pieces pieces(next);
  while (const std::optional<std::string> file = pieces.NextFile()) {
    if (file->size() > kMaxFileNameBytes) {
      return BadInput("a file's name takes up to ", kMaxFileNameBytes, " bytes");
    }
    RETURN_IF_ERROR(files.Read(file->empty() ? "records" : *file, pieces));
  }
  RETURN_IF_ERROR(intake.Finish());
  return std::move(sink).Build();
}

}  // namespace maitre
