#include "server/options.h"

#include <arpa/inet.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "engine/pipeline/registry.h"

namespace maitre {
namespace {

namespace fs = std::filesystem;

constexpr int kUsageError = 2;

bool IsLoopback(const std::string& host) {
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) {
    return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  return host == "localhost" || host == "[::1]";
}

void SetAddress(const std::string& address, bool allow_remote, Options& options) {
  const size_t colon = address.rfind(':');
  if (colon == std::string::npos || colon == 0 ||
      !absl::SimpleAtoi(address.substr(colon + 1), &options.port) || options.port < 0 ||
      options.port > UINT16_MAX) {
    throw CLI::ValidationError("--listen", "write it as HOST:PORT, such as 127.0.0.1:7470");
  }
  options.host = address.substr(0, colon);
  if (!allow_remote && !IsLoopback(options.host)) {
    throw CLI::ValidationError(
        "--listen", "there is no authentication, so anyone who can reach " + options.host +
                        " could read and delete everything; pass --allow-remote to accept that");
  }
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
  std::string listen = "127.0.0.1:7470";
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
  app.add_option("--http", "The server speaks only gRPC")->check(CLI::IsMember({"off"}));
  app.add_option("--plugins", plugins, "Load this folder's plugins too; may be repeated")
      ->check(CLI::ExistingDirectory);
  AddWorkerFlags(app, options.workers);

  try {
    app.parse(argc, argv);
    SetAddress(listen, allow_remote, options);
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
