maitre_library(maitre_records
  SOURCES business.cc checks.cc osm_hours.cc sha256.cc snapshot.cc verdict.cc week.cc
  DEPS maitre_api maitre_base absl::flat_hash_map absl::flat_hash_set absl::span absl::statusor
       absl::str_format absl::strings absl::time
  PRIVATE_DEPS OpenSSL::Crypto)
