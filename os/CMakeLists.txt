maitre_library(maitre_os
  SOURCES process.cc
  DEPS absl::statusor absl::strings absl::time)
