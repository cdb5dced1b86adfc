maitre_test(cli_test SOURCES cli_test.cc listings_test.cc weeks_test.cc DEPS maitre_cli)
