maitre_test(records_test SOURCES osm_hours_test.cc records_test.cc DEPS maitre_records)
