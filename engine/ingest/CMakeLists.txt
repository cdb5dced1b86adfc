find_package(Iconv REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_library(CSV_LIBRARY csv REQUIRED)

maitre_library(maitre_ingest
  SOURCES
    gathered_businesses.cc import_report.cc intake.cc loose_records.cc stand_in_keys.cc upload.cc
    files/archive.cc files/byte_source.cc files/decoded_text.cc files/decompress.cc
    files/file_reader.cc files/line_reader.cc files/sheet_text.cc files/workbook_reader.cc
    formats/csv_parser.cc formats/json_parser.cc formats/json_records.cc formats/list_cells.cc
    formats/table.cc formats/text_records.cc
    rows/business_row.cc rows/event_columns.cc rows/field_names.cc rows/record_kind.cc rows/row.cc
    rows/row_reader.cc
    values/categories.cc values/dates.cc values/event_kinds.cc values/listed_hours.cc
  DEPS maitre_records
  PRIVATE_DEPS absl::random_random Iconv::Iconv LibArchive::LibArchive LibLZMA::LibLZMA
               simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd ${CSV_LIBRARY})

add_subdirectory(xlsx)
