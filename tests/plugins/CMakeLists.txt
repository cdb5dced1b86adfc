maitre_test(plugins_test SOURCES classifiers_test.cc features_test.cc paper_classifiers_test.cc
            paper_features_test.cc scorers_test.cc taste_kernels_test.cc
            DEPS engine_fixtures)
maitre_test(algebra_test SOURCES algebra_test.cc DEPS maitre_algebra)
