pkg_search_module(orcus REQUIRED IMPORTED_TARGET liborcus-0.17 liborcus-0.18 liborcus-0.20)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

maitre_library(maitre_xlsx
  SOURCES cell_text.cc grid.cc number_format.cc package.cc sheet.cc workbook.cc xml.cc
  DEPS maitre_ingest
  PRIVATE_DEPS absl::str_format PkgConfig::orcus PkgConfig::utf8proc)

# Only the server runs this program, so it is kept out of the users' PATH.
add_executable(maitre-xlsx main.cc)
target_link_libraries(maitre-xlsx PRIVATE maitre_xlsx)
target_link_options(maitre-xlsx PRIVATE LINKER:--as-needed)
maitre_warnings(maitre-xlsx)
set_target_properties(maitre-xlsx PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/maitre)
install(TARGETS maitre-xlsx DESTINATION lib/maitre)
