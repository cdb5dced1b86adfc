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

Command Command::AddAction(const char* name, const char* help, const Action& action) const {
  CLI::App* below = app_->add_subcommand(name, help);
  below->callback([below, invocation = invocation_, action] {
    if (below->get_subcommands().empty()) invocation->command = action;
  });
  return {*below, *invocation_};
}

template <typename T>
Option Command::Value(const char* name, const char* type, T& value, const std::string& help) const {
  return Option(app_->add_option(name, value, help)->type_name(type));
}

template <typename T>
Option Command::OnValue(const char* name, const char* type,
                        const std::type_identity_t<Callback<T>>& take, const char* help) const {
  return Option(app_->add_option_function<T>(name, take, help)->type_name(type));
}

using Text = std::string;
using Texts = std::vector<Text>;
template Option Command::Value(const char*, const char*, Text&, const Text&) const;
template Option Command::Value(const char*, const char*, Texts&, const Text&) const;
template Option Command::Value(const char*, const char*, std::optional<Text>&, const Text&) const;
template Option Command::Value(const char*, const char*, uint32_t&, const Text&) const;
template Option Command::OnValue<Text>(const char*, const char*, const Callback<Text>&,
                                       const char*) const;
template Option Command::OnValue<Texts>(const char*, const char*, const Callback<Texts>&,
                                        const char*) const;
template Option Command::OnValue<int>(const char*, const char*, const Callback<int>&,
                                      const char*) const;
template Option Command::OnValue<float>(const char*, const char*, const Callback<float>&,
                                        const char*) const;
template Option Command::OnValue<std::vector<double>>(const char*, const char*,
                                                      const Callback<std::vector<double>>&,
                                                      const char*) const;

Option Command::OnEach(const char* name, const char* type, const Callback<Text>& take,
                       const char* help) const {
  const auto take_all = [take](const Texts& values) { std::ranges::for_each(values, take); };
  return OnValue<Texts>(name, type, take_all, help);
}

Option Command::Value(const char* name, const char* type,
                      google::protobuf::RepeatedPtrField<Text>& values, const char* help) const {
  return OnEach(
      name, type, [&values](const Text& value) { *values.Add() = value; }, help);
}

Option Command::Choice(const char* name, const Texts& words, const Callback<Text>& take,
                       const char* help) const {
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
  Choice("TASK", {"hours", "taste"}, set, "What to learn: hours or taste").Required();
}

void RejectValue(const char* option, const char* reason) {
  throw CLI::ValidationError(option, reason);
}

namespace {

void AddRouteOptions(CLI::App& command, Route& route) {
  const auto add = [&](const char* name, const char* type, Text& value, const Text& help) {
    return command.add_option(name, value, help)->type_name(type)->group("Connection");
  };
  add("--server", "HOST:PORT", route.address,
      "The server; by default $MAITRE_SERVER or " + Route().address);
  add("--token-file", "FILE", route.token_file, "Read the token from FILE, not $MAITRE_TOKEN");
  CLI::Option* roots = add("--ca-file", "FILE", route.ca_file,
                           "Use TLS, and trust these certificates; by default $MAITRE_CA_FILE");
  CLI::Option* tls = command.add_flag("--tls", route.tls, "Connect with TLS")->group("Connection");
  command.add_flag("--plaintext", route.plaintext, "Never use TLS, even with a token")
      ->group("Connection")
      ->excludes(roots, tls);
}

// Adds the shared options and checks to a command and to all its subcommands.
void AddSharedOptions(CLI::App& command, Invocation& invocation) {
  command.require_subcommand(0, 1);
  AddRouteOptions(command, invocation.route);
  command.add_flag("--json", invocation.json, "Print protobuf JSON, one message a line");
  for (CLI::Option* option : command.get_options()) {
    const bool path = option->get_type_name() == "FILE";
    option->transform([path](std::string value) {
      if (!path && !IsUtf8(value)) throw CLI::ValidationError("must be UTF-8");
      return Unescape(std::move(value));
    });
  }
  for (CLI::App* below : command.get_subcommands({})) AddSharedOptions(*below, invocation);
}

// Describes a wrong argument, and points to the help of the command that it was given to.
Failure UsageError(const CLI::App& root, const CLI::ParseError& error) {
  std::string path = root.get_name();
  for (const CLI::App* command = &root; !command->get_subcommands().empty();) {
    command = command->get_subcommands().front();
    absl::StrAppend(&path, " ", command->get_name());
  }
  // Report an unknown option first, as a typing slip also makes a required one seem missing.
  const std::vector<std::string> unknown = root.remaining(/*recurse=*/true);
  const std::string mistake =
      unknown.empty() ? error.what() : absl::StrCat("did not expect \"", unknown.front(), "\"");
  return {ExitCode::kBadInput, absl::StrCat(Unescape(mistake), "\nSee: ", path, " --help")};
}

}  // namespace

std::optional<Invocation> ParseArguments(const std::vector<std::string>& words) {
  Invocation invocation;
  CLI::App root("Learns opening hours and tastes from restaurant reviews.", "maitre");
  root.set_version_flag("--version", "maitre " MAITRE_VERSION);
  root.get_formatter()->label("SUBCOMMAND", "COMMAND");
  root.group("Commands");
  const Command commands(root, invocation);
  AddImportCommands(commands);
  AddLearningCommands(commands);
  AddHoursCommands(commands);
  AddTasteCommands(commands);
  AddDatasetCommands(commands);
  AddRemovalCommands(commands);
  AddModelCommands(commands);
  AddResultCommands(commands);
  AddPingCommand(commands);
  AddSharedOptions(root, invocation);

  std::vector<std::string> last_first = EscapeDashedIds(words);
  std::ranges::reverse(last_first);
  try {
    root.parse(last_first);
  } catch (const CLI::Success& request) {
    root.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(root, error);
  }
  if (!invocation.command) throw Failure(ExitCode::kBadInput, "name a command.\n\n" + root.help());
  return invocation;
}

}  // namespace maitre::cli
