maitre_library(maitre_base
  SOURCES process.cc
  DEPS absl::statusor absl::strings absl::time)
