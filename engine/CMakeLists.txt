add_subdirectory(records)
add_subdirectory(sample)
add_subdirectory(ingest)

pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
find_package(Eigen3 CONFIG REQUIRED)
find_library(STEMMER_LIBRARY stemmer REQUIRED)

maitre_library(maitre_engine
  SOURCES
    learning.cc parallel.cc presets.cc studies.cc
    evaluation/cities.cc evaluation/curves.cc evaluation/experiment.cc evaluation/labels.cc
    evaluation/metrics.cc evaluation/split.cc evaluation/tuning.cc
    hours/examples.cc hours/hours_model.cc hours/training_choice.cc
    hours/inferred_week.cc
    hours/decoding/day_chances.cc hours/decoding/day_decoder.cc hours/decoding/day_features.cc
    hours/decoding/day_hours.cc hours/decoding/day_posterior.cc hours/decoding/training_listings.cc
    hours/evaluation/day_scores.cc hours/recipes/closed_days.cc hours/reliability/day_calibration.cc
    hours/decoding/decoder.cc hours/decoding/false_open.cc hours/decoding/known_days.cc
    hours/decoding/usual_minutes.cc
    hours/evaluation/evaluate_hours.cc hours/evaluation/hours_split.cc
    hours/evaluation/hours_studies.cc hours/evaluation/scorecard.cc
    hours/evidence/evidence.cc
    hours/recipes/direct.cc hours/recipes/estimator.cc hours/recipes/hour_table.cc
    hours/recipes/patterns.cc hours/recipes/stacked.cc
    hours/closures/closure_examples.cc hours/closures/closure_model.cc
    hours/closures/closure_scores.cc hours/closures/signs.cc
    hours/regions/contrast.cc hours/regions/correction.cc hours/regions/first_calls.cc
    hours/regions/held_out_errors.cc hours/regions/places.cc hours/regions/regions.cc
    hours/regions/similarity.cc
    hours/reliability/familiarity.cc hours/reliability/held_out.cc hours/reliability/suspicion.cc
    hours/statements/claims.cc hours/statements/clauses.cc hours/statements/corpus_statements.cc
    hours/statements/cues.cc hours/statements/groups.cc hours/statements/links.cc
    hours/statements/reader.cc hours/statements/statement.cc hours/statements/terms.cc
    hours/statements/times.cc hours/statements/trust.cc hours/statements/words.cc
    hours/statements/languages/english.cc hours/statements/languages/french.cc
    hours/statements/languages/german.cc hours/statements/languages/spanish.cc
    pipeline/artifact.cc pipeline/block.cc pipeline/calibration.cc pipeline/classifier.cc
    pipeline/features.cc pipeline/instance.cc pipeline/parameter.cc pipeline/pipeline.cc
    pipeline/recipe.cc pipeline/registry.cc pipeline/spelling.cc
    retraining/check.cc retraining/check_hours.cc retraining/check_taste.cc
    retraining/new_records.cc
    taste/scorers.cc taste/star_guesser.cc taste/taste_model.cc
    taste/evaluation/answers.cc taste/evaluation/ease.cc taste/evaluation/evaluate_stored.cc
    taste/evaluation/evaluate_taste.cc taste/evaluation/like_baselines.cc
    taste/evaluation/list_baselines.cc taste/evaluation/next_split.cc
    taste/evaluation/stored_answers.cc taste/evaluation/test_split.cc taste/evaluation/evaluator.cc
    taste/history/actions.cc taste/history/calendar.cc taste/history/histories.cc
    taste/per_user/pipeline_grid.cc taste/per_user/taste_studies.cc taste/per_user/vote_table.cc
    taste/per_user/voting.cc
    taste/serving/facet.cc taste/serving/facets.cc
    taste/serving/filter.cc taste/serving/listing.cc taste/serving/ranking.cc
    taste/serving/reasons.cc taste/serving/recommender.cc taste/serving/serving_index.cc
    taste/serving/shortlist.cc taste/serving/suggestions.cc taste/serving/unmatched.cc
    taste/serving/visit_table.cc
    taste/training/fold.cc taste/training/holdout.cc taste/training/kind_weights.cc
    taste/training/negative_sampler.cc taste/training/out_of_fold.cc taste/training/profiles.cc
    text/characters.cc text/clock_words.cc text/corpus.cc text/languages.cc text/lexicon.cc
    text/markup.cc text/stemmer.cc text/tokeniser.cc text/word_breaks.cc text/word_table.cc
  DEPS maitre_records Maitre::sdk
  PRIVATE_DEPS Eigen3::Eigen TBB::tbb PkgConfig::icu PkgConfig::utf8proc ${STEMMER_LIBRARY}
               ${CMAKE_DL_LIBS})
target_compile_definitions(maitre_engine PRIVATE MAITRE_PLUGIN_DIR="${MAITRE_PLUGIN_DIR}")
# Checking each output for infinities is a tenth of a request, until -O3 makes it vector code.
set_source_files_properties(pipeline/instance.cc PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(hours/reliability/suspicion.cc taste/serving/ranking.cc taste/taste_model.cc
                            PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(hours/closures/closure_model.cc hours/regions/correction.cc
                            hours/regions/similarity.cc
                            PROPERTIES COMPILE_OPTIONS -O3)
add_dependencies(maitre_engine maitre_plugins)

add_subdirectory(conformance)
