find_package(simdjson CONFIG REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

maitre_library(maitre_ingest
  SOURCES byte_source.cc categories.cc dates.cc file.cc intake.cc json_lines.cc line_reader.cc
          listed_hours.cc row.cc row_reader.cc upload.cc zstd_source.cc
  DEPS maitre_records
  PRIVATE_DEPS simdjson::simdjson PkgConfig::zstd)
