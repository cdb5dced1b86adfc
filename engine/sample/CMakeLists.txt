maitre_library(maitre_sample
  SOURCES activity.cc people.cc prose.cc sample.cc schedule.cc yelp_files.cc
  DEPS maitre_records Maitre::sdk absl::function_ref)
# A fused multiply-add rounds differently, and the sample must be the same on every CPU.
target_compile_options(maitre_sample PRIVATE -ffp-contract=off)

maitre_program(maitre-sample SOURCES main.cc DEPS maitre_sample)
target_compile_options(maitre-sample PRIVATE -O0) # Only CLI11, which is slow to optimise.
