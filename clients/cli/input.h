#pragma once

#include <fstream>
#include <istream>
#include <optional>
#include <string>
#include <utility>

#include "google/protobuf/message.h"

namespace maitre::cli {

// A file that the user named, or standard input for "-". Throws a Failure if it cannot be read.
class Input {
 public:
  explicit Input(const std::string& path);

  // The name to use in messages. It is always UTF-8.
  static std::string NameOf(const std::string& path);
  const std::string& name() const { return name_; }

  // Up to `size` bytes, exactly as they are. Empty at the end.
  std::string Read(size_t size);

  // The next line that is not blank, without its line end or a byte-order mark. It must be UTF-8.
  std::optional<std::string> ReadLine();

  // The number of the line that was read last, counted from 1.
  int line_number() const { return line_number_; }

  // A place for a message to point to: "NAME:LINE".
  std::string Where(int line_number) const;

 private:
  void CheckReadable() const;

  std::string name_;
  std::ifstream file_;
  std::istream& stream_;
  int line_number_ = 0;
};

// Reads a whole file, or "-", and leaves out its blank lines.
std::string ReadText(const std::string& path);

// Reads a whole file, or "-", as one message.
void ReadJson(const std::string& path, google::protobuf::Message& message);

// The two sides of "NAME=VALUE". Throws a Failure that gives `usage` if it is not of that form.
std::pair<std::string, std::string> SplitAssignment(const std::string& text, const char* usage);

// The name and the value in the text of --attribute. Throws a Failure if it has no name or no "=".
std::pair<std::string, std::string> SplitAttribute(const std::string& text);

// The stars that a number, "up" (5) or "down" (1) stands for. Throws a Failure for any other word.
float ParseStars(const std::string& word);

}  // namespace maitre::cli
