#include "server/options.h"

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "engine/pipeline/registry.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

constexpr int kUsageError = 2;

constexpr char kDefaultListen[] = "127.0.0.1:7470";
constexpr char kDefaultHttp[] = "127.0.0.1:7471";

Address ParseAddress(const std::string& flag, const std::string& text, bool allow_remote) {
  const std::optional<Address> address = Address::Parse(text);
  if (!address) throw CLI::ValidationError(flag, "write it as HOST:PORT, such as 127.0.0.1:7470");
  if (!allow_remote && !IsLoopback(address->host)) {
    throw CLI::ValidationError(
        flag, "there is no authentication, so anyone who can reach " + address->host +
                  " could read and delete everything; pass --allow-remote to accept that");
  }
  return *address;
}

fs::path DefaultDataDir() {
  const char* data_home = std::getenv("XDG_DATA_HOME");
  if (data_home && fs::path(data_home).is_absolute()) return fs::path(data_home) / "maitre";
  const char* home = std::getenv("HOME");
  if (home && *home) return fs::path(home) / ".local/share/maitre";
  throw CLI::ValidationError("--data-dir", "it has no default without HOME, so pass it");
}

std::string RefuseEmpty(const std::string& value) { return value.empty() ? "it is empty" : ""; }

}  // namespace

std::variant<Options, int> ParseOptions(int argc, const char* const* argv) {
  Options options;
  std::string data_dir;
  std::string listen = kDefaultListen;
  std::string http;
  std::vector<std::string> plugins;
  bool allow_remote = false;

  CLI::App app("Learns opening hours and tastes from restaurant reviews, and serves them by gRPC.",
               "maitre-server");
  app.set_version_flag("--version", MAITRE_VERSION);
  CLI::Option* folder =
      app.add_option("--data-dir", data_dir,
                     "Folder of a private PostgreSQL (default: $XDG_DATA_HOME/maitre)")
          ->type_name("DIR")
          ->check(RefuseEmpty);
  app.add_option("--database", options.database_url, "Use this PostgreSQL instead")
      ->type_name("URL")
      ->check(RefuseEmpty)
      ->excludes(folder);
  app.add_option("--listen", listen, "Address for gRPC; port 0 picks a free port")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_flag("--allow-remote", allow_remote,
               "Let --listen be other than loopback, with no authentication or encryption");
  app.add_option("--http", http,
                 "Address for the dashboard, JSON, metrics and health (default: 127.0.0.1:7471, or "
                 "a free loopback port if --listen is changed)")
      ->type_name("HOST:PORT|off")
      ->check(RefuseEmpty);
  app.add_option("--http-name", options.http_names,
                 "A host name that browsers or a proxy reach --http by; may be repeated")
      ->type_name("NAME");
  app.add_option("--plugins", plugins, "Load this folder's plugins too; may be repeated")
      ->check(CLI::ExistingDirectory);
  app.add_option("--model-memory", options.model_memory_bytes,
                 "Memory for loaded models, such as 2G (default: 1/5 of the machine's)")
      ->option_text("SIZE")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false))
      ->check(CLI::Range(int64_t{1}, INT64_MAX));
  AddWorkerFlags(app, options.workers);
  AddBackupFlags(app, options.backups);

  try {
    app.parse(argc, argv);
    options.grpc = ParseAddress("--listen", listen, allow_remote);
    // A second server on this machine needs its own --listen, and then no other flag.
    if (http.empty()) http = listen == kDefaultListen ? kDefaultHttp : "127.0.0.1:0";
    if (http != "off") {
      options.http = ParseAddress("--http", http, allow_remote);
      options.http_names.push_back(options.http->host);
      for (std::string& name : options.http_names) absl::AsciiStrToLower(&name);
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
