pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(CSV_LIBRARY csv REQUIRED)

# The parts that need no server.
maitre_library(maitre_cli
  SOURCES dashed_ids.cc json.cc render/answers.cc render/measurements.cc render/resources.cc
          render/table.cc render/text.cc render/figures.cc
          audit_sheet.cc exports.cc render/versions.cc render/weeks.cc spreadsheet.cc
  DEPS maitre_messages absl::status absl::str_format absl::strings absl::time
  PRIVATE_DEPS maitre_json PkgConfig::utf8proc ${CSV_LIBRARY})

file(GLOB grammar CONFIGURE_DEPENDS grammar/*.cc)
maitre_program(maitre
  SOURCES console.cc import.cc input.cc learn.cc main.cc recommend.cc
          audit.cc browse.cc export.cc hours.cc retry.cc study.cc
          predictions.cc word_list.cc channel.cc
          arguments.cc client.cc ${grammar}
  DEPS maitre_address maitre_cli maitre_json_string maitre_services OpenSSL::Crypto)
set_source_files_properties(arguments.cc PROPERTIES
  COMPILE_DEFINITIONS MAITRE_VERSION="${PROJECT_VERSION}")
# CLI11 and gRPC's stubs are slow to optimise, and no faster for it. They come last in
# SOURCES, as the linker keeps the first copy of each template for the whole program.
set_source_files_properties(arguments.cc client.cc ${grammar} PROPERTIES COMPILE_OPTIONS -O0)
# Each shared library that is not loaded shortens the start.
target_link_options(maitre PRIVATE LINKER:--as-needed)
