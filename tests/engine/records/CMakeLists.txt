maitre_test(records_test SOURCES records_test.cc DEPS maitre_records)
