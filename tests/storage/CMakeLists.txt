maitre_library(maitre_database_fixture
  SOURCES database_fixture.cc
  DEPS maitre_storage GTest::gmock)
target_compile_options(maitre_database_fixture PRIVATE -O0)

maitre_test(storage_test
  SOURCES operations/queue_test.cc postgres/connection_test.cc postgres/database_test.cc
  DEPS maitre_database_fixture)

maitre_test(datasets_test
  SOURCES datasets/datasets_test.cc writes/concurrent_writes_test.cc writes/verdicts_test.cc
          writes/business_fields_test.cc
  DEPS maitre_database_fixture maitre_server)
