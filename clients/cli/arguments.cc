// The one file that uses CLI11: it parses the words, and implements grammar/command.h.
#include "clients/cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "clients/cli/dashed_ids.h"
#include "clients/cli/failure.h"
#include "clients/cli/grammar/command.h"
#include "clients/cli/render/text.h"

namespace maitre::cli {

Option Option::Required() const { return Option(option_->required()); }

Option Option::Positive() const {
  return Option(option_->check(CLI::Range(1, std::numeric_limits<int>::max()).description("")));
}

Option Option::Excludes(Option other) const { return Option(option_->excludes(other.option_)); }

Option Option::Needs(const char* other) const { return Option(option_->needs(other)); }

Option Option::Repeated() const { return Option(option_->allow_extra_args(false)); }

Option Option::WithCommas(int count) const {
  if (count > 0) option_->expected(count)->allow_extra_args(false);
  return Option(option_->delimiter(','));
}

Command Command::Add(const char* name, const char* help,
                     const std::function<Action()>& bind) const {
  CLI::App* below = app_->add_subcommand(name, help);
  below->callback([below, invocation = invocation_, bind] {
    if (below->get_subcommands().empty()) invocation->command = bind();
  });
  return {*below, *invocation_, *kept_};
}

template <typename T>
Option Command::Value(const char* name, const char* type, T& value, const std::string& help) const {
  return Option(app_->add_option(name, value, help)->type_name(type));
}

template <typename T>
Option Command::Take(const char* name, const char* type, const std::function<void(const T&)>& take,
                     const char* help) const {
  return Option(app_->add_option_function<T>(name, take, help)->type_name(type));
}

using Text = std::string;
using Texts = std::vector<Text>;
template Option Command::Value(const char*, const char*, Text&, const Text&) const;
template Option Command::Value(const char*, const char*, Texts&, const Text&) const;
template Option Command::Value(const char*, const char*, std::optional<Text>&, const Text&) const;
template Option Command::Value(const char*, const char*, int&, const Text&) const;
template Option Command::Value(const char*, const char*, uint32_t&, const Text&) const;
template Option Command::Value(const char*, const char*, float&, const Text&) const;
template Option Command::Value(const char*, const char*, std::vector<double>&, const Text&) const;
template Option Command::Take(const char*, const char*, const std::function<void(const Text&)>&,
                              const char*) const;
template Option Command::Take(const char*, const char*, const std::function<void(const Texts&)>&,
                              const char*) const;
template Option Command::Take(const char*, const char*, const std::function<void(const int&)>&,
                              const char*) const;

Option Command::Choice(const char* name, const Texts& words,
                       const std::function<void(const Text&)>& take, const char* help) const {
  return Option(app_->add_option_function<Text>(name, take, help)
                    ->type_name(*name == '-' ? absl::StrJoin(words, "|") : "")
                    ->check(CLI::IsMember(words).description("")));
}

Option Command::Flag(const char* name, bool& value, const char* help) const {
  return Option(app_->add_flag(name, value, help));
}

Option Command::Flag(const char* name, const std::function<void()>& take, const char* help) const {
  return Option(app_->add_flag_callback(name, take, help));
}

void Command::Task(v1::Task& task) const {
  const auto set = [&task](const Text& word) { task = word == "hours" ? v1::HOURS : v1::TASTE; };
  Choice("TASK", {"hours", "taste"}, set, "hours or taste").Required();
}

void Refuse(const char* option, const char* reason) { throw CLI::ValidationError(option, reason); }

namespace {

void AddRouteOptions(CLI::App& command, Route& route) {
  const auto add = [&](const char* name, const char* type, Text& value, const Text& help) {
    return command.add_option(name, value, help)->type_name(type)->group("Connection");
  };
  add("--server", "HOST:PORT", route.address, "By default $MAITRE_SERVER or " + Route().address);
  add("--token-file", "FILE", route.token_file, "By default the token is $MAITRE_TOKEN");
  CLI::Option* roots = add("--ca-file", "FILE", route.ca_file,
                           "Use TLS, and trust these certificates; by default $MAITRE_CA_FILE");
  CLI::Option* tls = command.add_flag("--tls", route.tls, "Use TLS")->group("Connection");
  command.add_flag("--plaintext", route.plaintext, "Use no TLS, even to send a token elsewhere")
      ->group("Connection")
      ->excludes(roots, tls);
}

// Gives a command, and those below it, what all have in common.
void Complete(CLI::App& command, Invocation& invocation) {
  command.require_subcommand(0, 1);
  AddRouteOptions(command, invocation.route);
  command.add_flag("--json", invocation.json, "Print protobuf JSON, one message a line");
  for (CLI::Option* option : command.get_options()) {
    const bool path = option->get_type_name() == "FILE";
    option->transform([path](std::string value) {
      if (!path && !IsUtf8(value)) throw CLI::ValidationError("must be UTF-8");
      return Undisguised(std::move(value));
    });
  }
  for (CLI::App* below : command.get_subcommands({})) Complete(*below, invocation);
}

// A mistake, and where to read about the command that it was made in.
Failure Misuse(const CLI::App& root, const CLI::ParseError& error) {
  std::string path = root.get_name();
  for (const CLI::App* command = &root; !command->get_subcommands().empty();) {
    command = command->get_subcommands().front();
    absl::StrAppend(&path, " ", command->get_name());
  }
  // A mistyped option is the cause of whatever then seems to be missing.
  const std::vector<std::string> unknown = root.remaining(/*recurse=*/true);
  const std::string mistake =
      unknown.empty() ? error.what() : absl::StrCat("did not expect \"", unknown.front(), "\"");
  return {ExitCode::kBadInput, absl::StrCat(Undisguised(mistake), "\nSee: ", path, " --help")};
}

}  // namespace

std::optional<Invocation> ParseArguments(const std::vector<std::string>& words) {
  Invocation invocation;
  CLI::App root("Learns opening hours and tastes from restaurant reviews.", "maitre");
  root.set_version_flag("--version", "maitre " MAITRE_VERSION);
  root.get_formatter()->label("SUBCOMMAND", "COMMAND");
  root.group("Commands");
  Command::Kept kept;
  const Command commands(root, invocation, kept);
  AddImportCommands(commands);
  AddLearningCommands(commands);
  AddHoursCommands(commands);
  AddTasteCommands(commands);
  AddDatasetCommands(commands);
  AddModelCommands(commands);
  AddResultCommands(commands);
  AddPingCommand(commands);
  Complete(root, invocation);

  std::vector<std::string> last_first = DisguiseDashedIds(words);
  std::ranges::reverse(last_first);
  try {
    root.parse(last_first);
  } catch (const CLI::Success& request) {
    root.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Misuse(root, error);
  }
  if (!invocation.command) throw Failure(ExitCode::kBadInput, "name a command.\n\n" + root.help());
  return invocation;
}

}  // namespace maitre::cli
