maitre_test(caches_test SOURCES caches_test.cc DEPS maitre_records)

maitre_add_plugin(troubled troubled_plugin.cc)
