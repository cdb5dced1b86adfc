#include "clients/cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {
namespace {

constexpr int kWidthOffTerminal = 110;
constexpr int kBarWidth = 24;
constexpr char kEraseLine[] = "\r\033[K";

int Columns(int descriptor) {
  winsize size = {};
  const bool known = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col : kWidthOffTerminal;
}

}  // namespace

void Write(absl::string_view text) { std::cout << PrintableLines(text) << std::flush; }

void WriteCells(const std::vector<std::string>& cells) {
  const auto printable = [](std::string* out, const std::string& cell) { *out += Printable(cell); };
  std::cout << absl::StrJoin(cells, "\t", printable) << '\n' << std::flush;
}

void Note(absl::string_view line) { std::cerr << PrintableLines(line) + "\n"; }

int OutputWidth() { return Columns(STDOUT_FILENO); }

ProgressBar::ProgressBar()
    : visible_(isatty(STDERR_FILENO) && absl::NullSafeStringView(std::getenv("TERM")) != "dumb") {}

ProgressBar::~ProgressBar() {
  if (visible_) std::cerr << kEraseLine;
}

void ProgressBar::Show(double fraction, absl::string_view label) const {
  if (!visible_) return;
  std::string line(label);
  if (fraction >= 0) {
    fraction = std::min(fraction, 1.0);
    const int full = static_cast<int>(fraction * kBarWidth);
    line = absl::StrFormat("%s%s %4s  %s", Repeat("█", full), Repeat("░", kBarWidth - full),
                           Percent(fraction), label);
  }
  std::cerr << kEraseLine + Truncate(line, Columns(STDERR_FILENO) - 1);
}

}  // namespace maitre::cli
