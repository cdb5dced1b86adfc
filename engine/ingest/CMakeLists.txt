find_package(Iconv REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibLZMA REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_library(CSV_LIBRARY csv REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
pkg_check_modules(libre2 REQUIRED IMPORTED_TARGET re2)

# The built-in layouts, as string literals.
set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
set(literals)
foreach(name IN ITEMS google maps scrapers usual yelp)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/layouts/sources/${name}.textproto)
  set(literal ${CMAKE_CURRENT_BINARY_DIR}/literals/${name}.textproto.inc)
  add_custom_command(
    OUTPUT ${literal}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${source} -DOUTPUT=${literal} -P ${embed}
    DEPENDS ${source} ${embed})
  list(APPEND literals ${literal})
endforeach()

maitre_library(maitre_ingest
  SOURCES
    gathered_businesses.cc import_report.cc intake.cc loose_records.cc one_day_files.cc
    stand_in_keys.cc upload.cc
    files/archive.cc files/byte_source.cc files/decoded_text.cc files/decompress.cc
    files/file_reader.cc files/line_reader.cc files/sheet_text.cc files/workbook_reader.cc
    formats/csv_parser.cc formats/json_parser.cc formats/json_records.cc formats/list_cells.cc
    formats/table.cc formats/text_records.cc formats/node.cc
    layouts/bindings.cc layouts/columns.cc layouts/fields.cc layouts/layout.cc layouts/layouts.cc
    layouts/mapping.cc layouts/path.cc layouts/record_kind.cc ${literals}
    rows/attributes.cc rows/business_row.cc rows/hours_row.cc rows/map_outlines.cc
    rows/record_reader.cc rows/record_shapes.cc rows/row.cc rows/row_reader.cc rows/table_rows.cc
    values/categories.cc values/dates.cc values/event_kinds.cc values/geometry.cc
    values/hours_shapes.cc values/listed_hours.cc
  DEPS maitre_records
  PRIVATE_DEPS absl::random_random Iconv::Iconv LibArchive::LibArchive LibLZMA::LibLZMA
               simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd ${CSV_LIBRARY}
               ICU::uc PkgConfig::libre2)
target_include_directories(maitre_ingest SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/literals)

add_subdirectory(xlsx)
