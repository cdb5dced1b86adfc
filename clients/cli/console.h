// Everything that the program prints. Results go to standard output, and all else to standard
// error. No control character but "\n" gets through from the text that is passed in.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "clients/cli/json.h"
#include "clients/cli/render/answers.h"
#include "clients/cli/render/findings.h"
#include "clients/cli/render/removals.h"
#include "clients/cli/render/resources.h"
#include "clients/cli/render/versions.h"
#include "clients/cli/render/weeks.h"

namespace maitre::cli {

// Writes a result at once, so that a program at the other end of a pipe need not wait for it.
void Write(absl::string_view text);

// The same for a line of tab-separated cells, whose tabs Write would turn into spaces.
void WriteCells(const std::vector<std::string>& cells);

// Writes a remark to standard error.
void Note(absl::string_view line);

// How many columns wide a result may be.
int OutputWidth();

// Prints results either for people or as JSON.
class Console {
 public:
  explicit Console(bool json) : json_(json) {}

  bool json() const { return json_; }

  // Prints the message as JSON under --json, and otherwise as Render(message, extra...).
  template <typename Message, typename... Extra>
  void Show(const Message& message, const Extra&... extra) const {
    Write(json_ ? JsonLines(message) : Render(message, extra...));
  }

  // Prints a message as JSON that a person can edit and pass back.
  void PrintForEditing(const google::protobuf::Message& message) const {
    Write(json_ ? JsonLine(message) : IndentedJson(message));
  }

  // Prints a line for people. Under --json it prints nothing.
  void Say(const std::string& line) const {
    if (!json_) Write(line + "\n");
  }

 private:
  static std::string JsonLines(const google::protobuf::Message& one) { return JsonLine(one); }

  template <typename Message>
  static std::string JsonLines(const std::vector<Message>& messages) {
    std::string lines;
    for (const Message& message : messages) lines += JsonLine(message);
    return lines;
  }

  bool json_;
};

// A line that redraws itself, and is erased at the end. It shows only on a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Pass a negative fraction if it is not known. Only the label is then shown.
  void Show(double fraction, absl::string_view label) const;

 private:
  bool visible_;
};

}  // namespace maitre::cli
