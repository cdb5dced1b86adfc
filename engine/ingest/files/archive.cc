#include "engine/ingest/files/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"

namespace maitre {
namespace {

// Reads an archive entry by entry. Read returns the bytes of the current entry.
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
        member_ = {.streamed = IsZip() && archive_entry_size_is_set(entry) == 0};
        RETURN_IF_ERROR(read(absl::NullSafeStringView(archive_entry_pathname(entry)), *this));
      }
    }
  }

  absl::StatusOr<absl::string_view> Read() override {
    if (member_.streamed) return ReadStreamed();
    const la_ssize_t size = archive_read_data(archive_.get(), buffer_.data(), buffer_.size());
    if (size < 0) return Failure();
    return absl::string_view(buffer_.data(), size);
  }

 private:
  static constexpr size_t kBufferBytes = 128 << 10;

  static constexpr int64_t kDescriptorBytes = 24;  // The longest that a zip data descriptor can be.
  // This much earlier input is kept. It is more than libarchive ever reads ahead of its position.
  static constexpr size_t kKeptBytes = 4096;

  struct Member {
    // Whether it is in a zip that was written as a stream. Its checksum and sizes then follow its
    // data, in a "data descriptor".
    bool streamed = false;
    uint32_t crc = 0;  // The checksum of its data so far, if it is streamed.
    bool ended = false;
  };

  static la_ssize_t Pull(archive*, void* self, const void** bytes) {
    Archive& reader = *static_cast<Archive*>(self);
    std::string& earlier = reader.earlier_input_;
    absl::StrAppend(&earlier, Last(std::exchange(reader.input_, {}), kKeptBytes));
    earlier = std::string(Last(earlier, kKeptBytes));
    const absl::StatusOr<absl::string_view> next = reader.source_.Read();
    reader.source_status_.Update(next.status());
    if (!next.ok()) return ARCHIVE_FATAL;
    reader.input_ = *next;
    reader.input_end_ += std::ssize(*next);
    *bytes = next->data();
    return std::ssize(*next);
  }

  static absl::string_view Last(absl::string_view bytes, size_t most) {
    return bytes.substr(bytes.size() - std::min(bytes.size(), most));
  }

  bool IsZip() const {
    return (archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
  }

  // A program that writes a zip as a stream learns too late that a member passes 4 GiB. It then
  // widens the sizes in the descriptor without notice, or cuts them to 32 bits. libarchive 3.6
  // gives all the data of such a member, but warns of a wrong size in place of checking the
  // checksum.
  absl::StatusOr<absl::string_view> ReadStreamed() {
    while (!member_.ended) {
      const void* bytes = nullptr;
      size_t size = 0;
      la_int64_t offset = 0;
      const int result = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
      if (result < ARCHIVE_WARN) return Failure();
      if (size > 0) member_.crc = crc32_z(member_.crc, static_cast<const Bytef*>(bytes), size);
      member_.ended = result != ARCHIVE_OK;
      if (result == ARCHIVE_WARN && !DescriptorHasChecksum()) return Failure();
      if (size > 0) return absl::string_view(static_cast<const char*>(bytes), size);
    }
    return absl::string_view();
  }

  // Whether the descriptor holds the checksum of the member's data. libarchive's position is at one
  // end of the descriptor or the other, so this looks both ways.
  bool DescriptorHasChecksum() const {
    const std::string recent = absl::StrCat(earlier_input_, input_);
    const int64_t unread = input_end_ - archive_filter_bytes(archive_.get(), 0);
    const int64_t start = std::max<int64_t>(std::ssize(recent) - unread - kDescriptorBytes, 0);
    std::string checksum;
    for (int shift = 0; shift < 32; shift += 8) checksum += static_cast<char>(member_.crc >> shift);
    return absl::StrContains(absl::ClippedSubstr(recent, start, 2 * kDescriptorBytes), checksum);
  }

  // libarchive accepts a tar that is cut off between two entries, so this checks for the block of
  // zeros that ends a complete one.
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
    const absl::string_view format = absl::NullSafeStringView(archive_format_name(archive_.get()));
    if (archive_read_has_encrypted_entries(archive_.get()) > 0)
      return BadInput(
          "it is encrypted; unpack the archive with its password, and import the files");
    if (absl::StartsWith(absl::NullSafeStringView(reason), "Unsupported ZIP compression")) {
      return BadInput(
          absl::StrContains(format, "deflation-64")
              ? "it is packed with Deflate64, which Windows uses for large files"
              : absl::StrCat("it is packed as ", format),
          ", and that method is not read. The archive is not damaged: unpack it, as with "
          "unzip or 7z, and import the files");
    }
    return BadInput("the archive is cut short or corrupt",
                    reason ? absl::StrCat(" (", Escaped(reason), ")") : "",
                    "; copy or download it again, or unpack it first");
  }

  ByteSource& source_;
  absl::Status source_status_;
  Member member_;
  // What libarchive was last given, how far into the archive that ends, and the bytes before it.
  absl::string_view input_;
  int64_t input_end_ = 0;
  std::string earlier_input_;
  std::string buffer_ = std::string(kBufferBytes, '\0');
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

absl::Status ReadArchive(ByteSource& source, ReadMember read) {
  return Archive(source).ReadAll(read);
}

}  // namespace maitre
