#include "engine/hours/hours_studies.h"

namespace maitre {

std::vector<v1::Study> HoursStudies() {
  v1::Study study;
  study.set_task(v1::HOURS);
  study.set_name("ngrams");
  study.set_help("Words, bigrams and trigrams.");
  study.add_candidates()->set_preset("logistic");
  v1::Sweep& sweep = *study.add_sweeps();
  sweep.set_parameter("words.ngrams");
  for (const char* value : {"1", "2", "3"}) sweep.add_values(value);
  return {study};
}

}  // namespace maitre
