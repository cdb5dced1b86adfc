pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(CSV_LIBRARY csv REQUIRED)

# The parts that need no server.
maitre_library(maitre_cli
  SOURCES
    dashed_ids.cc json.cc
    exports/audit_sheet.cc exports/day_columns.cc exports/hours_formats.cc exports/schema_org.cc
    exports/spreadsheet.cc
    render/answers.cc render/days.cc render/figures.cc render/findings.cc render/hours_headlines.cc
    render/measurements.cc render/removals.cc render/resources.cc render/table.cc render/text.cc
    render/versions.cc render/weeks.cc
  DEPS maitre_api absl::status absl::str_format absl::strings absl::time
  PRIVATE_DEPS PkgConfig::utf8proc ${CSV_LIBRARY})

file(GLOB grammar CONFIGURE_DEPENDS grammar/*.cc)
maitre_program(maitre
  SOURCES
    console.cc input.cc main.cc python_line.cc
    commands/audit.cc commands/browse.cc commands/export.cc commands/hours.cc commands/import.cc
    commands/learn.cc commands/predictions.cc commands/recommend.cc
    commands/word_list.cc
    connection/channel.cc
    arguments.cc connection/client.cc ${grammar}
  DEPS maitre_cli maitre_services OpenSSL::Crypto)
set_source_files_properties(arguments.cc PROPERTIES
  COMPILE_DEFINITIONS MAITRE_VERSION="${PROJECT_VERSION}")
# CLI11 and gRPC's stubs are slow to optimise, and no faster for it. They come last in
# SOURCES because the linker keeps the first copy of each template, which should be optimised.
set_source_files_properties(arguments.cc connection/client.cc ${grammar} PROPERTIES COMPILE_OPTIONS -O0)
# Each shared library that is not loaded shortens the start.
target_link_options(maitre PRIVATE LINKER:--as-needed)
