maitre_library(maitre_database_fixture
  SOURCES database_fixture.cc
  DEPS maitre_storage GTest::gmock)
target_compile_options(maitre_database_fixture PRIVATE -O0)

maitre_test(storage_test
  SOURCES connection_test.cc database_test.cc queue_test.cc
  DEPS maitre_database_fixture)

maitre_test(datasets_test
  SOURCES concurrent_writes_test.cc datasets_test.cc verdicts_test.cc
  DEPS maitre_database_fixture maitre_server)
