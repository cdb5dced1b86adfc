#include "storage/postgres/connection_string.h"

#include <libpq-fe.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace maitre::storage {
namespace {

using Options = std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)>;

ConnectionSettings SettingsOf(const Options& options) {
  ConnectionSettings settings;
  for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  return settings;
}

// If a URL's password has an unescaped @ or /, libpq takes the rest of it for a host or a port.
bool HoldsPartOfPassword(const ConnectionSettings& settings) {
  const auto host = settings.find("host");
  const auto port = settings.find("port");
  const auto name = settings.find("dbname");
  return (host != settings.end() && !host->second.starts_with('/') &&
          host->second.find('@', 1) != std::string::npos) ||
         (port != settings.end() &&
          (port->second.find_first_not_of("0123456789,") != std::string::npos ||
           (name != settings.end() && !settings.contains("user") &&
            absl::StrContains(name->second, '@'))));
}

// libpq's own complaints may quote the password, so they are never passed on as they are.
absl::Status ParseError(absl::string_view url, absl::string_view complaint) {
  if (!absl::ConsumePrefix(&complaint, "invalid URI query parameter: \"") &&
      !absl::ConsumePrefix(&complaint, "invalid connection option \"")) {
    return absl::InvalidArgumentError(
        "the database URL is malformed; write it as postgresql://USER:PASSWORD@HOST/DATABASE, with "
        "%40 for an @ in the password and %2F for a /");
  }
  // What comes before an @, or after "password", may be the rest of a password that lacks escapes.
  const absl::string_view name = complaint.substr(0, complaint.find('"'));
  const size_t at = url.rfind(absl::StrCat(name, "="));
  if (at == absl::string_view::npos || absl::StrContains(url.substr(at), '@') ||
      absl::StrContains(url.substr(0, at), "password")) {
    return absl::InvalidArgumentError(
        "the database URL is malformed: it has a parameter that libpq does not know, or a password "
        "whose special characters are not escaped");
  }
  return absl::InvalidArgumentError(absl::StrCat("the database URL has the parameter \"", name,
                                                 "\", which libpq does not know; remove it"));
}

}  // namespace

absl::StatusOr<ConnectionSettings> ParseConnectionString(const std::string& url) {
  char* complaint = nullptr;
  const Options options(PQconninfoParse(url.c_str(), &complaint), PQconninfoFree);
  const std::unique_ptr<char, decltype(&PQfreemem)> owner(complaint, PQfreemem);
  ConnectionSettings settings = SettingsOf(options);
  if (options && !HoldsPartOfPassword(settings)) return settings;
  return ParseError(url, absl::NullSafeStringView(complaint));
}

std::string FormatConnectionString(const ConnectionSettings& settings) {
  return absl::StrJoin(settings, " ", [](std::string* out, const auto& setting) {
    absl::StrAppend(out, setting.first, "='",
                    absl::StrReplaceAll(setting.second, {{"\\", "\\\\"}, {"'", "\\'"}}), "'");
  });
}

ConnectionSettings WithDefaults(ConnectionSettings settings) {
  // A single host that is only set to read-only, as when its disk is full, can still answer reads.
  // Among several, such a host may be a former primary that lacks the newest writes.
  const bool one_host = settings.contains("host") && !absl::StrContains(settings["host"], ',');
  // A host that vanishes is given up after a minute, where TCP by itself would wait from a quarter
  // of an hour to two.
  ConnectionSettings defaults = {{kHostKind, one_host ? "primary" : "read-write"},
                                 {"connect_timeout", "10"},
                                 {"keepalives_idle", "20"},
                                 {"keepalives_interval", "10"},
                                 {"tcp_user_timeout", "60000"},
                                 {"fallback_application_name", "maitre"}};
  const Options environment(PQconndefaults(), PQconninfoFree);
  for (const PQconninfoOption* option = environment.get(); option && option->keyword; ++option) {
    if (absl::NullSafeStringView(option->val) != absl::NullSafeStringView(option->compiled)) {
      defaults.erase(option->keyword);
    }
  }
  settings.merge(defaults);
  settings["client_encoding"] = "UTF8";
  return settings;
}

ConnectionSettings WithReachedHostFirst(ConnectionSettings settings, pg_conn* connection) {
  // The hosts may have come from the environment or from a service file.
  ConnectionSettings used = SettingsOf(Options(PQconninfo(connection), PQconninfoFree));
  const ConnectionSettings reached = {{"host", PQhost(connection)},
                                      {"hostaddr", PQhostaddr(connection)},
                                      {"port", PQport(connection)}};
  // libpq has checked that these lists are equally long. An empty entry stands for a default.
  std::map<std::string, std::vector<std::string>> lists;
  for (const auto& [keyword, value] : reached) {
    if (absl::StrContains(used[keyword], ',')) lists[keyword] = absl::StrSplit(used[keyword], ',');
  }
  const size_t hosts = lists.empty() ? 0 : lists.begin()->second.size();
  for (size_t i = 0; i < hosts; ++i) {
    const auto matches = [&](const auto& list) {
      return list.second[i].empty() || list.second[i] == reached.at(list.first);
    };
    if (!std::ranges::all_of(lists, matches)) continue;
    for (auto& [keyword, list] : lists) {
      std::swap(list[0], list[i]);
      settings[keyword] = absl::StrJoin(list, ",");
    }
    break;
  }
  return settings;
}

}  // namespace maitre::storage
