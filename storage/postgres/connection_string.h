// libpq's connection strings, which are URLs or lists of KEYWORD=VALUE, and may hold a password.
#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"

struct pg_conn;

namespace maitre::storage {

// The values that a connection string gives, by keyword.
using ConnectionSettings = std::map<std::string, std::string>;

// The keyword that says which kind of host to accept from those that a string names.
inline constexpr char kHostKind[] = "target_session_attrs";

// Takes either form of the string. No error repeats anything that may be part of its password.
absl::StatusOr<ConnectionSettings> ParseConnectionString(const std::string& url);

// Returns the KEYWORD=VALUE form.
std::string FormatConnectionString(const ConnectionSettings& settings);

// Adds Maitre's defaults wherever neither the settings nor a PG* variable give a value. The
// defaults keep a connection away from standbys, and give up on a host that stops answering.
ConnectionSettings WithDefaults(ConnectionSettings settings);

// If a connection was given several hosts, this puts the one that it reached first in the list. The
// next connection then spends no time on a host that has failed.
ConnectionSettings WithReachedHostFirst(ConnectionSettings settings, pg_conn* connection);

}  // namespace maitre::storage
