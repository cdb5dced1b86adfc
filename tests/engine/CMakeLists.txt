find_package(Eigen3 CONFIG REQUIRED)

add_subdirectory(ingest)
add_subdirectory(records)
add_subdirectory(sample)

maitre_library(engine_fixtures SOURCES fixtures.cc DEPS maitre_engine maitre_sample GTest::gmock)
target_compile_definitions(engine_fixtures PRIVATE
                           BUILT_IN_PLUGINS="${PROJECT_BINARY_DIR}/${MAITRE_PLUGIN_DIR}")

# Plugins that the loader or the conformance suite must find fault with.
set(faulty_dir ${CMAKE_CURRENT_BINARY_DIR}/faulty)
maitre_add_plugin(careless conformance/careless_plugin.cc)
maitre_add_plugin(from_the_future pipeline/future_plugin.cc)
set_target_properties(careless from_the_future PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${faulty_dir})

maitre_test(engine_test
  SOURCES conformance/conformance_test.cc evaluation/metrics_test.cc hours/hours_test.cc
          hours/evidence/evidence_test.cc hours/listings_test.cc hours/reliability/familiarity_test.cc
          hours/statements/reader_test.cc hours/statements/trust_test.cc
          evaluation/tuning_test.cc hours/evaluation/study_test.cc
          pipeline/pipeline_test.cc taste/facets_test.cc taste/filter_test.cc taste/recommender_test.cc
          taste/taste_test.cc text/tokeniser_test.cc
          hours/closures/closures_test.cc hours/decoding/days_test.cc
          hours/regions/correction_test.cc hours/regions/regions_test.cc
          taste/per_user_test.cc taste/protocol_test.cc taste/ranking_test.cc
          taste/visit_table_test.cc taste/calendar_test.cc taste/events_test.cc taste/holdout_test.cc
          taste/next_split_test.cc retraining/new_records_test.cc
  DEPS engine_fixtures maitre_conformance Eigen3::Eigen TBB::tbb)
target_compile_definitions(engine_test PRIVATE FAULTY_PLUGINS="${faulty_dir}")
add_dependencies(engine_test careless from_the_future)
