#pragma once

#include <string>

namespace maitre::cli {

// The words of a file, or of "-", with spaces between them. It has one a line, in UTF-8 or Latin-1,
// and ";" starts a comment. Throws a Failure if it has no words or is too large.
std::string ReadWordList(const std::string& path);

}  // namespace maitre::cli
