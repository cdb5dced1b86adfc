maitre_test(sample_test SOURCES sample_test.cc DEPS maitre_sample)
