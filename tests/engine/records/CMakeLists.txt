maitre_test(records_test
  SOURCES osm_hours_test.cc quoted_test.cc read_hours_test.cc records_test.cc
  DEPS maitre_records)
