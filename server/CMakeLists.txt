find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

maitre_library(maitre_server
  SOURCES
    log.cc plugin_folders.cc serve.cc stop_signal.cc
    access/certificate.cc access/keyring.cc access/local_user.cc access/roles.cc
    access/secret_file.cc access/token_list.cc
    http/assets.cc http/connection.cc http/evaluation_page.cc http/exchange.cc http/gateway.cc
    http/listener.cc http/origin.cc http/session.cc http/site.cc
    monitoring/call_log.cc monitoring/health.cc monitoring/metrics.cc
    operations/capacity.cc operations/core_sharing.cc
    operations/own_memory.cc operations/progress_writer.cc operations/retrain.cc
    operations/runner.cc operations/submit.cc operations/worker.cc
    ports/connection_limits.cc ports/grpc_connections.cc ports/port.cc
    retention/kept_revision.cc retention/pruning.cc
    rpc/call.cc rpc/dataset_service.cc rpc/endpoint.cc rpc/gate.cc
    rpc/learning_service.cc rpc/prediction_service.cc rpc/reflection.cc rpc/result_service.cc
    rpc/watchdog.cc
    serving/audit.cc serving/comparison.cc serving/first_calls.cc serving/hours_answers.cc
    serving/loaded_models.cc
    serving/pin.cc serving/predictor.cc serving/promotion.cc serving/record_hours.cc
    serving/serving_policy.cc serving/stored_models.cc
    writes/small_writes.cc
  DEPS maitre_assets maitre_reflection_messages maitre_services PkgConfig::prometheus
       maitre_engine maitre_ingest maitre_storage CLI11::CLI11
       absl::synchronization spdlog::spdlog OpenSSL::SSL
       Boost::headers TBB::tbb)

# It runs only once, and CLI11 is slow to optimise.
maitre_library(maitre_server_options
  SOURCES options.cc
  DEPS maitre_server)
target_compile_options(maitre_server_options PRIVATE -O0)
target_compile_definitions(maitre_server_options PRIVATE MAITRE_VERSION="${PROJECT_VERSION}")

# Reflection finds descriptors by name, so the linker must keep those that no code refers to.
# The unoptimised options come last, because the linker keeps the first copy of each template, such
# as std::string's, for the whole program.
maitre_program(maitre-server
  SOURCES main.cc
  DEPS maitre_server maitre_engine maitre_ingest maitre_storage
       -Wl,--whole-archive maitre_health_messages maitre_reflection_messages maitre_services
       -Wl,--no-whole-archive
       maitre_records maitre_messages maitre_server_options)
add_dependencies(maitre-server maitre-xlsx)
