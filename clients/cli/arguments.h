#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clients/cli/connection/client.h"
#include "clients/cli/console.h"

namespace maitre::cli {

// What a command line asks for.
struct Invocation {
  Route route = Route::FromEnvironment();
  bool json = false;
  std::function<void(const Client&, const Console&)> command;
  std::vector<std::shared_ptr<void>> options;  // Owns the parsed values that `command` refers to.
};

// Parses the arguments after the program's name. For --help or --version, it prints the text and
// returns nothing. Throws a Failure if the arguments are wrong.
std::optional<Invocation> ParseArguments(const std::vector<std::string>& words);

}  // namespace maitre::cli
