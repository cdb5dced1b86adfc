add_subdirectory(records)
add_subdirectory(sample)
add_subdirectory(ingest)

pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_package(Eigen3 CONFIG REQUIRED)
find_library(STEMMER_LIBRARY stemmer REQUIRED)

maitre_library(maitre_engine
  SOURCES
    learning.cc parallel.cc presets.cc studies.cc
    evaluation/curves.cc evaluation/labels.cc
    evaluation/experiment.cc evaluation/metrics.cc evaluation/split.cc evaluation/tuning.cc
    evaluation/cities.cc
    hours/examples.cc hours/hours_model.cc hours/training_choice.cc
    hours/decoding/decoder.cc hours/decoding/false_open.cc
    hours/decoding/known_days.cc hours/decoding/usual_minutes.cc
    hours/evaluation/evaluate_hours.cc hours/evaluation/hours_split.cc
    hours/evaluation/hours_studies.cc hours/evaluation/scorecard.cc
    hours/evidence/claims.cc hours/evidence/evidence.cc
    hours/recipes/direct.cc hours/recipes/estimator.cc
    hours/recipes/hour_table.cc hours/recipes/patterns.cc hours/recipes/stacked.cc
    hours/reliability/familiarity.cc hours/reliability/held_out.cc
    hours/reliability/suspicion.cc
    pipeline/artifact.cc pipeline/block.cc pipeline/calibration.cc pipeline/classifier.cc
    pipeline/features.cc pipeline/instance.cc pipeline/parameter.cc pipeline/pipeline.cc
    pipeline/recipe.cc pipeline/registry.cc pipeline/spelling.cc
    retraining/check.cc retraining/check_hours.cc retraining/check_taste.cc
    retraining/new_records.cc
    taste/ease.cc taste/evaluate_stored.cc taste/like_baselines.cc taste/list_baselines.cc
    taste/next_split.cc taste/stored_answers.cc taste/trials.cc
    taste/directory.cc taste/evaluate_taste.cc taste/filter.cc taste/histories.cc taste/listing.cc
    taste/ranking.cc taste/reasons.cc taste/recommender.cc taste/rehearsal.cc taste/visit_table.cc
    taste/scorers.cc taste/shortlist.cc taste/star_reader.cc taste/taste_model.cc
    taste/answers.cc taste/grid.cc taste/taste_studies.cc taste/test_split.cc taste/vote_table.cc
    taste/actions.cc taste/calendar.cc taste/fold.cc taste/holdout.cc taste/kind_weights.cc
    taste/profiles.cc taste/rivals.cc
    taste/voting.cc
    text/clock_words.cc text/corpus.cc text/lexicon.cc text/word_table.cc text/stemmer.cc
    text/tokeniser.cc
  DEPS maitre_records Maitre::sdk
  PRIVATE_DEPS Eigen3::Eigen TBB::tbb PkgConfig::utf8proc ${STEMMER_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_definitions(maitre_engine PRIVATE MAITRE_PLUGIN_DIR="${MAITRE_PLUGIN_DIR}")
# Checking each output for infinities is a tenth of a request, until -O3 makes it vector code.
set_source_files_properties(pipeline/instance.cc PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(hours/reliability/suspicion.cc taste/ranking.cc taste/taste_model.cc
                            PROPERTIES COMPILE_OPTIONS -O3)
add_dependencies(maitre_engine maitre_plugins)

add_subdirectory(conformance)
