add_subdirectory(sdk)

find_package(Eigen3 CONFIG REQUIRED)
pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(SVM_LIBRARY svm REQUIRED)
find_path(SVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm REQUIRED)
set_source_files_properties(classifiers/svm.cc PROPERTIES INCLUDE_DIRECTORIES ${SVM_INCLUDE_DIR})
find_library(XGBOOST_LIBRARY xgboost REQUIRED) # Debian's own CMake package fails to load.

maitre_library(maitre_algebra
  SOURCES algebra/gram.cc algebra/kernel.cc algebra/landmarks.cc
          algebra/products.cc algebra/bfloat16_matrix.cc algebra/stored_rows.cc algebra/svd.cc
  DEPS Maitre::sdk Eigen3::Eigen PkgConfig::OpenBLAS)
# A matrix starts on a cache line, so that a load of 16 floats does not straddle two.
target_compile_definitions(maitre_algebra PUBLIC EIGEN_USE_BLAS EIGEN_MAX_ALIGN_BYTES=64)
# From version 13, GCC fuses some multiply-adds and not others, so a row would round by its batch.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(maitre_algebra PUBLIC --param=avoid-fma-max-bits=0)
endif()
# These are written as plain loops, which -O3 turns into vector code.
set_source_files_properties(algebra/products.cc algebra/svd.cc classifiers/linear_model.cc
                            classifiers/tree.cc features/gibbs.cc features/lda.cc
                            PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
set_source_files_properties(algebra/landmarks.cc
                            algebra/bfloat16_matrix.cc algebra/stored_rows.cc algebra/gram.cc
                            classifiers/network.cc PROPERTIES COMPILE_OPTIONS
                            "-O3;-ffp-contract=fast;-fno-math-errno;-fno-trapping-math")
set_target_properties(maitre_algebra PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                CXX_VISIBILITY_PRESET hidden)

add_custom_target(maitre_plugins)

# The plugin that ships in the folder NAME.
function(maitre_built_in_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS")
  list(TRANSFORM arg_SOURCES PREPEND ${name}/)
  maitre_add_plugin(${name} ${arg_SOURCES})
  maitre_warnings(${name})
  target_link_libraries(${name} PRIVATE maitre_algebra ${arg_DEPS})
  set_source_files_properties(${name}/plugin.cc PROPERTIES
                              COMPILE_DEFINITIONS MAITRE_VERSION="${PROJECT_VERSION}")
  set_target_properties(${name} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MAITRE_PLUGIN_DIR})
  install(TARGETS ${name} DESTINATION ${MAITRE_PLUGIN_DIR})
  add_dependencies(maitre_plugins ${name})
endfunction()

maitre_built_in_plugin(features
  SOURCES chi2.cc gibbs.cc lda.cc lsi.cc metadata.cc plugin.cc sentiment.cc stop_words.cc
          term_counter.cc term_extractor.cc time_features.cc weighting.cc
          occasions.cc strongest.cc whiten.cc words.cc
  DEPS absl::flat_hash_map absl::flat_hash_set absl::strings PkgConfig::utf8proc)
maitre_built_in_plugin(classifiers
  SOURCES choice.cc descent.cc forest.cc group_mean.cc knn.cc linear_model.cc linear.cc
          naive_bayes.cc perceptron.cc plugin.cc
          kernel_ridge.cc least_squares.cc network.cc svm.cc dual_descent.cc tree.cc xgboost.cc
  DEPS absl::flat_hash_map absl::str_format absl::strings ${SVM_LIBRARY} ${XGBOOST_LIBRARY})
maitre_built_in_plugin(scorers
  SOURCES actions.cc affinity.cc area_share.cc bias.cc biases.cc closeness.cc dates.cc kernels.cc
          links.cc neighbours.cc own_events.cc plugin.cc profiles.cc standing.cc visits.cc
          covisit_walk.cc recent_activity.cc)
set_source_files_properties(scorers/closeness.cc scorers/kernels.cc
                            PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
