#include "engine/ingest/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "engine/ingest/bad_input.h"

namespace maitre {
namespace {

// As a source, it gives the bytes of the current entry.
class Archive : public ByteSource {
 public:
  explicit Archive(ByteSource& source) : source_(source) {}

  absl::Status ReadAll(ReadMember read) {
    // With every format on, libarchive would take a CSV file for mtree.
    archive_read_support_format_tar(archive_.get());
    archive_read_support_format_zip_streamable(archive_.get());
    archive_read_set_format_option(archive_.get(), "tar", "mac-ext", nullptr);
    if (archive_read_open(archive_.get(), this, nullptr, Pull, nullptr) != ARCHIVE_OK) {
      return Failure();
    }
    while (true) {
      archive_entry* entry = nullptr;
      const int result = archive_read_next_header(archive_.get(), &entry);
      if (result == ARCHIVE_EOF) return CheckEnd();
      if (result != ARCHIVE_OK && result != ARCHIVE_WARN) return Failure();
      if (archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr) {
        RETURN_IF_ERROR(read(absl::NullSafeStringView(archive_entry_pathname(entry)), *this));
      }
    }
  }

  absl::StatusOr<absl::string_view> Read() override {
    const la_ssize_t size = archive_read_data(archive_.get(), buffer_.data(), buffer_.size());
    if (size < 0) return Failure();
    return absl::string_view(buffer_.data(), size);
  }

 private:
  static constexpr size_t kBufferBytes = 128 << 10;

  static la_ssize_t Pull(archive*, void* self, const void** bytes) {
    Archive& reader = *static_cast<Archive*>(self);
    const absl::StatusOr<absl::string_view> next = reader.source_.Read();
    reader.source_status_.Update(next.status());
    if (!next.ok()) return ARCHIVE_FATAL;
    *bytes = next->data();
    return std::ssize(*next);
  }

  // libarchive takes a tar that is cut between two entries as whole. A whole one ends in zeros.
  absl::Status CheckEnd() const {
    const bool marked =
        archive_filter_bytes(archive_.get(), 0) > archive_read_header_position(archive_.get());
    const bool tar =
        (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    return tar && !marked ? Failure() : source_status_;
  }

  absl::Status Failure() const {
    if (!source_status_.ok()) return source_status_;
    const char* reason = archive_error_string(archive_.get());
    return BadInput("the archive is cut short, corrupt or encrypted",
                    reason ? absl::StrCat(" (", absl::CHexEscape(reason), ")") : "",
                    "; copy or download it again, or unpack it first");
  }

  ByteSource& source_;
  absl::Status source_status_;
  std::string buffer_ = std::string(kBufferBytes, '\0');
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

absl::Status ReadArchive(ByteSource& source, ReadMember read) {
  return Archive(source).ReadAll(read);
}

}  // namespace maitre
