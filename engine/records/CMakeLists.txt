pkg_check_modules(icu_i18n REQUIRED IMPORTED_TARGET icu-i18n icu-uc)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

maitre_library(maitre_records
  SOURCES business.cc checks.cc osm_hours.cc sha256.cc snapshot.cc verdict.cc week.cc
          hours_text/folding.cc hours_text/ordinary_week.cc hours_text/phrases.cc
          hours_text/read_hours.cc hours_text/rules.cc hours_text/seasons.cc hours_text/shifts.cc
          hours_text/tokens.cc hours_text/vocabulary.cc
  DEPS maitre_api maitre_base absl::flat_hash_map absl::flat_hash_set absl::span absl::statusor
       absl::str_format absl::strings absl::time
  PRIVATE_DEPS absl::inlined_vector OpenSSL::Crypto PkgConfig::icu_i18n PkgConfig::utf8proc)
