pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# How the API's values are written as text, which the server and the command line must agree on.
maitre_library(maitre_api
  SOURCES address.cc cell_guard.cc json.cc json_string.cc measurements.cc quoted.cc
  DEPS maitre_messages absl::statusor absl::strings
  PRIVATE_DEPS absl::str_format PkgConfig::utf8proc)
