#include "clients/cli/input.h"

#include <cerrno>
#include <cstring>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "clients/cli/failure.h"
#include "clients/cli/json.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {

std::string Input::NameOf(const std::string& path) {
  return path == "-" ? "standard input" : Printable(path);
}

Input::Input(const std::string& path)
    : name_(NameOf(path)), stream_(path == "-" ? std::cin : file_) {
  if (path != "-") file_.open(path, std::ios::binary);
  CheckReadable();
}

std::string Input::Read(size_t size) {
  std::string bytes(size, '\0');
  stream_.read(bytes.data(), std::ssize(bytes));
  CheckReadable();
  bytes.resize(stream_.gcount());
  return bytes;
}

std::optional<std::string> Input::ReadLine() {
  for (std::string line; std::getline(stream_, line);) {
    ++line_number_;
    if (!IsUtf8(line)) {
      throw Failure(ExitCode::kBadInput, Where(line_number_) + ": save this text as UTF-8");
    }
    const absl::string_view text = absl::StripAsciiWhitespace(absl::StripPrefix(line, "\uFEFF"));
    if (!text.empty()) return std::string(text);
  }
  CheckReadable();
  return std::nullopt;
}

std::string Input::Where(int line_number) const { return absl::StrCat(name_, ":", line_number); }

void Input::CheckReadable() const {
  if (stream_.bad() || (stream_.fail() && !stream_.eof())) {
    throw Failure(ExitCode::kBadInput,
                  absl::StrCat("cannot read ", name_, ": ", std::strerror(errno)));
  }
}

std::string ReadText(const std::string& path) {
  Input input(path);
  std::string text;
  while (const std::optional<std::string> line = input.ReadLine()) text += *line + "\n";
  return text;
}

void ReadJson(const std::string& path, google::protobuf::Message& message) {
  ParseJson(ReadText(path), Input::NameOf(path), message);
}

std::pair<std::string, std::string> SplitAssignment(const std::string& text, const char* usage) {
  const size_t equals = text.find_first_of("=(");
  if (equals == 0 || equals == std::string::npos || text[equals] != '=')
    throw Failure(ExitCode::kBadInput, absl::StrCat("cannot read \"", text, "\": ", usage));
  return {std::string(absl::StripAsciiWhitespace(text.substr(0, equals))), text.substr(equals + 1)};
}

std::pair<std::string, std::string> SplitAttribute(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw Failure::Expected("NAME=VALUE, such as price='$$'", text);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

float ParseStars(const std::string& word) {
  if (word == "up") return 5;
  if (word == "down") return 1;
  if (float stars = 0; absl::SimpleAtof(word, &stars)) return stars;
  throw Failure::Expected("1 to 5 stars, up or down", word);
}

}  // namespace maitre::cli
