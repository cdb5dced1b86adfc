pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

maitre_test(ingest_test
  SOURCES business_test.cc event_test.cc layout_test.cc review_test.cc sources_test.cc
          table_test.cc upload_test.cc
  DEPS maitre_ingest PkgConfig::zstd)
