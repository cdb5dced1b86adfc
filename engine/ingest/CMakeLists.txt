find_package(Iconv REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_library(CSV_LIBRARY csv REQUIRED)

maitre_library(maitre_ingest
  SOURCES archive.cc business_row.cc byte_source.cc categories.cc csv_parser.cc dates.cc decoded_text.cc
          decompress.cc event_columns.cc event_kinds.cc field_names.cc file.cc gathered_businesses.cc
          import_report.cc intake.cc json_parser.cc json_records.cc line_reader.cc list_cells.cc
          listed_hours.cc loose_records.cc record_kind.cc row.cc row_reader.cc stand_in_keys.cc table.cc
          upload.cc
  DEPS maitre_records
  PRIVATE_DEPS absl::random_random Iconv::Iconv LibArchive::LibArchive LibLZMA::LibLZMA
               simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd ${CSV_LIBRARY})
