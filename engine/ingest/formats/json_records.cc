#include "engine/ingest/formats/json_records.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "engine/ingest/bad_input.h"
#include "engine/ingest/files/decoded_text.h"
#include "engine/ingest/files/line_reader.h"
#include "engine/ingest/formats/json_parser.h"
#include "engine/ingest/import_limits.h"

namespace maitre {
namespace {

// An object of this size is read piece by piece, if it turns out to wrap a list of records.
constexpr size_t kLongWrapperBytes = 1 << 20;

class Objects {
 public:
  explicit Objects(RecordReader& records) : records_(records) {}

  // `is_wrapper` says that some of the records within it have been added already.
  absl::Status Add(std::string& json, const Position& position, bool is_wrapper = false) {
    absl::Status parsed = parser_.Parse(json, object_);
    if (!parsed.ok() && parsed == NotUtf8()) {
      parsed = records_.MendText(json, position);
      if (parsed.ok()) parsed = parser_.Parse(json, object_);
    }
    if (!parsed.ok()) return records_.RecordOutcome(parsed, position);
    return is_wrapper ? records_.AddWrapped(object_, position) : records_.Add(object_, position);
  }

  // Takes the start of an object, up to a list of objects. If that holds records, returns its key.
  std::optional<std::string> ListOfRecords(absl::string_view start) {
    std::string json = absl::StrCat(start, "[]}");
    if (!parser_.Parse(json, object_).ok() || !records_.IsWrapper(object_)) return std::nullopt;
    return object_.parts.back().name;
  }

 private:
  RecordReader& records_;
  JsonParser parser_;
  Node object_;
};

// Follows strings and brackets far enough to see where an object ends. simdjson does the rest, but
// cannot itself stream an array.
class ObjectSplitter {
 public:
  // `list` is the key of the list that this reads within a wrapper, if it does.
  ObjectSplitter(RecordReader& records, int64_t line, std::optional<std::string> list = {})
      : records_(records), objects_(records), list_(std::move(list)), line_(line) {}

  absl::Status Take(absl::string_view bytes) {
    size_t start = 0;
    const auto keep_until = [&](size_t end) {
      const size_t from = std::exchange(start, end);
      return Keep(bytes.substr(from, end - from));
    };
    for (size_t at = 0; at < bytes.size(); ++at) {
      const char byte = bytes[at];
      line_ += byte == '\n';
      if (depth_ == 0) {
        RETURN_IF_ERROR(TakeBetween(byte));
        start = at;
      } else if (!IsBracket(byte)) {
        continue;
      } else if (byte == '{' || byte == '[') {
        if (++depth_ != 2 || byte != '[' || list_) continue;
        RETURN_IF_ERROR(keep_until(at));
        open_list_ = {object_.size(), line_};
      } else if (--depth_ == 0) {
        RETURN_IF_ERROR(keep_until(at + 1));
        RETURN_IF_ERROR(EndObject());
      } else if (depth_ == 1 && (open_list_ || inner_ != nullptr)) {
        RETURN_IF_ERROR(keep_until(at + 1));
        RETURN_IF_ERROR(EndList());
      }
    }
    return depth_ > 0 ? keep_until(bytes.size()) : absl::OkStatus();
  }

  absl::Status Finish() {
    if (depth_ == 0 && open_arrays_ == 0) return absl::OkStatus();
    return records_.RecordOutcome(BadInput("the JSON is cut off before its end"),
                                  {depth_ > 0 ? first_line_ : line_});
  }

 private:
  // A list that is a member of the current object, and has not ended.
  struct OpenList {
    size_t offset = 0;
    int64_t line = 0;
  };

  absl::Status TakeBetween(char byte) {
    if (byte == '{') {
      depth_ = 1;
      first_line_ = line_;
    } else if (byte == '[' || (byte == ']' && open_arrays_ > 0)) {
      open_arrays_ += byte == '[' ? 1 : -1;
    } else if (byte != ',' && byte != kRecordSeparator && !absl::ascii_isspace(byte) &&
               !absl::StrContains(kByteOrderMark, byte)) {
      return BadInput("line ", line_, ": expected a JSON object, not ", Quoted({&byte, 1}));
    }
    return absl::OkStatus();
  }

  bool IsBracket(char byte) {
    if (std::exchange(escaped_, false)) return false;
    if (byte == '"') in_string_ = !in_string_;
    if (in_string_) {
      escaped_ = byte == '\\';
      return false;
    }
    return byte == '{' || byte == '}' || byte == '[' || byte == ']';
  }

  absl::Status Keep(absl::string_view bytes) {
    if (inner_ != nullptr) return inner_->Take(bytes);
    absl::StrAppend(&object_, bytes);
    if (open_list_ && object_.size() - open_list_->offset > kLongWrapperBytes) {
      RETURN_IF_ERROR(StreamList(*std::exchange(open_list_, {})));
    }
    if (object_.size() <= kMaxRecordBytes) return absl::OkStatus();
    return BadInput("line ", first_line_, ": the record is longer than the limit of ",
                    kMaxRecordBytes >> 20, " MB");
  }

  // Hands the open list to a splitter of its own, if it holds records.
  absl::Status StreamList(OpenList list) {
    const absl::string_view whole = object_;
    const size_t first_item = whole.find_first_not_of("[ \t\r\n", list.offset);
    if (first_item == absl::string_view::npos || whole[first_item] != '{') return absl::OkStatus();
    std::optional<std::string> key = objects_.ListOfRecords(whole.substr(0, list.offset));
    if (!key) return absl::OkStatus();
    is_wrapper_ = true;
    inner_ = std::make_unique<ObjectSplitter>(records_, list.line, std::move(key));
    RETURN_IF_ERROR(inner_->Take(whole.substr(list.offset)));
    object_.replace(list.offset, std::string::npos, "[]");
    return absl::OkStatus();
  }

  absl::Status EndList() {
    open_list_.reset();
    return inner_ == nullptr ? absl::OkStatus() : std::exchange(inner_, nullptr)->Finish();
  }

  absl::Status EndObject() {
    const Position position =
        list_ ? Position{first_line_}.Within(*list_, count_++) : Position{first_line_};
    RETURN_IF_ERROR(objects_.Add(object_, position, std::exchange(is_wrapper_, false)));
    object_.clear();
    return absl::OkStatus();
  }

  RecordReader& records_;
  Objects objects_;
  std::optional<std::string> list_;
  size_t count_ = 0;
  std::string object_;
  std::optional<OpenList> open_list_;
  std::unique_ptr<ObjectSplitter> inner_;
  bool is_wrapper_ = false;
  int64_t line_;
  int64_t first_line_ = 1;
  int64_t depth_ = 0;
  int64_t open_arrays_ = 0;  // Those around the objects.
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace

absl::Status ReadJsonLines(ByteSource& source, RecordReader& records) {
  Objects objects(records);
  LineReader lines(source);
  std::string line;
  while (true) {
    ASSIGN_OR_RETURN(const bool more, lines.Next(line));
    if (!more) return absl::OkStatus();
    if (line.starts_with(kByteOrderMark)) line.erase(0, sizeof(kByteOrderMark) - 1);
    if (absl::StripLeadingAsciiWhitespace(line).empty()) continue;
    RETURN_IF_ERROR(objects.Add(line, {lines.line_number()}));
  }
}

absl::Status ReadJsonObjects(ByteSource& source, RecordReader& records) {
  ObjectSplitter splitter(records, 1);
  while (true) {
    ASSIGN_OR_RETURN(const absl::string_view bytes, source.Read());
    if (bytes.empty()) return splitter.Finish();
    RETURN_IF_ERROR(splitter.Take(bytes));
  }
}

}  // namespace maitre
