#include "server/options.h"

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "engine/pipeline/registry.h"
#include "server/access/keyring.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

constexpr int kUsageError = 2;

constexpr char kDefaultListen[] = "127.0.0.1:7470";
constexpr char kDefaultHttp[] = "127.0.0.1:7471";

// Room for a few requests of the largest size.
constexpr int64_t kLeastRequestMemory = 16 << 20;
// A smaller size has probably lost its unit.
constexpr int64_t kLeastWorkerMemory = 32 << 20;

constexpr char kDatabaseVariable[] = "MAITRE_DATABASE";

// The flags that say where to listen, as they were written.
struct Ports {
  std::string listen = kDefaultListen;
  std::string http;
};

fs::path DefaultDataDir() {
  const char* data_home = std::getenv("XDG_DATA_HOME");
  if (data_home && fs::path(data_home).is_absolute()) return fs::path(data_home) / "maitre";
  const char* home = std::getenv("HOME");
  if (home && *home) return fs::path(home) / ".local/share/maitre";
  throw CLI::ValidationError("--data-dir", "it has no default without HOME, so pass it");
}

std::string RefuseEmpty(const std::string& value) { return value.empty() ? "it is empty" : ""; }

CLI::Option* AddCount(CLI::App& app, const char* name, int& count, int least, int most,
                      const char* help) {
  return app.add_option(name, count, help)
      ->option_text(count < least ? "N" : "N=" + std::to_string(count))
      ->check(CLI::Range(least, most));
}

CLI::Option* AddSize(CLI::App& app, const char* name, int64_t& bytes, int64_t least,
                     const char* help) {
  return app.add_option(name, bytes, help)
      ->option_text(bytes == 0 ? "SIZE" : "SIZE=" + std::to_string(bytes >> 20) + "M")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false))
      ->check([least](const std::string& text) -> std::string {
        if (int64_t size = 0; absl::SimpleAtoi(text, &size) && size >= least) return "";
        return "give a size of at least " +
               (least > 1 ? std::to_string(least >> 20) + "M" : "1 byte") + ", such as 8G";
      });
}

CLI::Option* AddTime(CLI::App& app, const char* name, absl::Duration& time, absl::Duration least,
                     absl::Duration most, const char* help) {
  const auto set = [name, &time, least, most](const std::string& text) {
    if (absl::ParseDuration(text, &time) && time >= least && time <= most) return;
    const std::string range =
        most == absl::InfiniteDuration()
            ? "of at least " + absl::FormatDuration(least)
            : "from " + absl::FormatDuration(least) + " up to " + absl::FormatDuration(most);
    throw CLI::ValidationError(name, "give a time " + range + ", such as 5s");
  };
  return app.add_option_function<std::string>(name, set, help)
      ->option_text("TIME=" + absl::FormatDuration(time));
}

void AddPortFlags(CLI::App& app, Ports& ports, Options& options) {
  app.option_defaults()->group("Ports");
  app.add_option("--listen", ports.listen, "Address for gRPC; port 0 picks a free port")
      ->type_name("HOST:PORT|off")
      ->capture_default_str();
  app.add_option("--http", ports.http,
                 "Address for the dashboard, JSON, metrics and health (default: 127.0.0.1:7471, or "
                 "a free loopback port if --listen is changed)")
      ->type_name("HOST:PORT|off")
      ->check(RefuseEmpty);
  app.add_option("--http-name", options.http_names,
                 "Accept HTTP requests that are addressed to this host name; may be repeated")
      ->type_name("NAME");
  app.add_flag("--allow-remote", options.allow_remote,
               "Let other machines connect even without TLS or tokens; without --tokens, everybody "
               "is then admitted");
}

void AddAccessFlags(CLI::App& app, Options& options, std::vector<std::string>& new_token) {
  app.option_defaults()->group("Access");
  const auto add_file = [&](const char* name, auto& path, const char* help) {
    const auto set = [&path](const std::string& text) { path = text; };
    return app.add_option_function<std::string>(name, set, help)
        ->type_name("FILE")
        ->check(RefuseEmpty);
  };
  CLI::Option* chain =
      add_file("--tls-cert", options.tls_certificate, "PEM certificate chain, for both ports");
  chain->needs(
      add_file("--tls-key", options.tls_key, "PEM private key of --tls-cert")->needs(chain));
  CLI::Option* tokens = add_file(
      "--tokens", options.token_file,
      "Admit only callers with a token from this file, which is read again when it changes");
  app.add_option("--add-token", new_token,
                 "Add a token to --tokens, print it and exit; ROLE is predict, edit (also search, "
                 "audit, add reviews and correct listings) or admin")
      ->expected(2)
      ->option_text("NAME ROLE")
      ->needs(tokens);
}

void AddServingFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Serving");
  AddCount(app, "--max-calls", options.most_calls, 1, 10'000,
           "Run at most this many streams at once, and as many other calls; single predictions do "
           "not count");
  AddCount(app, "--max-queue", options.longest_queue, 1, 1'000'000,
           "Let at most this many Recommend and PredictHours calls wait for a thread");
  AddCount(app, "--max-connections", options.most_connections, 1, 1'000'000,
           "Keep at most this many connections to the gRPC port open");
  AddSize(app, "--request-memory", options.request_memory_bytes, kLeastRequestMemory,
          "Memory for requests that are arriving or waiting, on each port");
  AddTime(app, "--stream-timeout", options.stream_timeout, absl::Seconds(1), absl::Hours(24 * 7),
          "End a stream whose client sends or reads nothing for this long");
  AddTime(app, "--drain-delay", options.drain_delay, absl::ZeroDuration(), absl::Hours(1),
          "After SIGTERM, report not ready but keep serving for this long");
  AddTime(app, "--drain-timeout", options.drain_timeout, absl::ZeroDuration(), absl::Hours(1),
          "After --drain-delay, give running calls this long to finish");
  app.add_flag("--log-all-calls", options.log_all_calls,
               "Also log predictions and reads that succeed");
}

void AddWorkerFlags(CLI::App& app, WorkerOptions& options) {
  app.option_defaults()->group("Training and evaluation");
  AddCount(app, "--workers", options.count, 0, 64,
           "Run this many trainings or evaluations at once; with 0 the server only serves");
  AddCount(app, "--worker-threads", options.threads, 1, 1024,
           "Threads for each training or evaluation (default: every core)");
  AddSize(app, "--worker-memory", options.memory_bytes, kLeastWorkerMemory,
          "Memory for each training or evaluation, such as 8G (default: 3/4 of the machine's, "
          "divided by --workers)");
  AddTime(app, "--worker-timeout", options.longest_silence, absl::Seconds(1),
          absl::InfiniteDuration(),
          "Fail a training or evaluation that makes no progress for this long");
}

void AddBackupFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Backups");
  const auto add = [&](const char* name, std::string& file, const char* help) {
    return app.add_option(name, file, help)
        ->option_text("FILE|-")
        ->check([](const std::string& text) { return text.empty() ? "name a file, or -" : ""; });
  };
  CLI::Option* backup =
      add("--backup", options.backup_file,
          "Save the database to a file and exit; a server may be running meanwhile");
  add("--restore", options.restore_file,
      "Fill a new data folder or database from a backup, and exit")
      ->excludes(backup);
}

void SetPorts(const Ports& ports, Options& options) {
  const auto parse = [&](const char* flag, const std::string& text) -> std::optional<Address> {
    if (text == "off") return std::nullopt;
    std::optional<Address> address = Address::Parse(text);
    if (!address) throw CLI::ValidationError(flag, "write it as HOST:PORT, such as 127.0.0.1:7470");
    const bool guarded = options.token_file && !options.tls_certificate.empty();
    if (guarded || IsLoopback(address->host)) return address;
    options.exposed = true;
    if (options.allow_remote) return address;
    throw CLI::ValidationError(
        flag, "other machines could reach " + address->host +
                  ", so it needs --tls-cert, --tls-key and --tokens; to go without, and let them "
                  "listen in or read and delete everything, pass --allow-remote");
  };
  options.grpc = parse("--listen", ports.listen);
  // A second server on this machine needs its own --listen, and then no other flag.
  const char* usual_http = ports.listen == kDefaultListen ? kDefaultHttp
                           : options.grpc                 ? "127.0.0.1:0"
                                                          : "off";
  options.http = parse("--http", ports.http.empty() ? usual_http : ports.http);
  if (options.http) options.http_names.push_back(options.http->host);
  for (std::string& name : options.http_names) absl::AsciiStrToLower(&name);
  if (!options.grpc && options.workers.count == 0) {
    throw CLI::ValidationError("--listen", "off with --workers 0 leaves nothing to do");
  }
}

int PrintNewToken(const fs::path& file, const std::string& name, const std::string& role) {
  const absl::StatusOr<std::string> token = AddToken(file, name, role);
  if (!token.ok()) throw CLI::ValidationError("--add-token", std::string(token.status().message()));
  return std::cout << *token << std::endl ? EXIT_SUCCESS : EXIT_FAILURE;
}

void MaskSecret(const std::string& secret, std::span<char*> words) {
  for (char* word : words) {
    if (char* found = std::strstr(word, secret.c_str())) std::memset(found, '*', secret.size());
  }
}

}  // namespace

std::variant<Options, int> ParseOptions(int argc, char** argv) {
  Options options;
  std::string data_dir;
  Ports ports;
  std::vector<std::string> new_token;
  std::vector<std::string> plugins;

  CLI::App app("Learns opening hours and tastes from restaurant reviews, and serves them by gRPC.",
               "maitre-server");
  app.set_version_flag("--version", MAITRE_VERSION);
  CLI::Option* folder = app.add_option("--data-dir", data_dir,
                                       "Keep the data in this folder, in a PostgreSQL that the "
                                       "server runs itself (default: $XDG_DATA_HOME/maitre)")
                            ->type_name("DIR")
                            ->check(RefuseEmpty);
  app.add_option("--database", options.database_url,
                 "Keep the data in this PostgreSQL instead (default: $MAITRE_DATABASE, which keeps "
                 "a password off the command line)")
      ->type_name("URL")
      ->check(RefuseEmpty)
      ->excludes(folder);
  AddCount(app, "--database-connections", options.database_connections, 2, 1000,
           "Open at most this many database connections for calls to share");
  app.add_option("--plugins", plugins, "Load this folder's plugins too; may be repeated")
      ->check(CLI::ExistingDirectory);
  AddSize(app, "--model-memory", options.model_memory_bytes, 1,
          "Memory for loaded models, such as 2G (default: 1/5 of the machine's)");
  AddPortFlags(app, ports, options);
  AddAccessFlags(app, options, new_token);
  AddServingFlags(app, options);
  AddWorkerFlags(app, options.workers);
  AddBackupFlags(app, options);

  try {
    app.parse(argc, argv);
    if (!new_token.empty()) return PrintNewToken(*options.token_file, new_token[0], new_token[1]);
    SetPorts(ports, options);
    if (options.database_url) {
      MaskSecret(*options.database_url, {argv + 1, argv + argc});
    } else if (const char* url = std::getenv(kDatabaseVariable); url && data_dir.empty()) {
      if (!*url) throw CLI::ValidationError(kDatabaseVariable, "it is empty; fill it or unset it");
      options.database_url = url;
    }
    if (!options.database_url) {
      options.data_dir = fs::absolute(data_dir.empty() ? DefaultDataDir() : fs::path(data_dir));
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : kUsageError;
  }
  options.plugin_folders = {BuiltInPluginFolder()};
  for (const std::string& each : plugins) options.plugin_folders.push_back(fs::absolute(each));
  return options;
}

}  // namespace maitre
