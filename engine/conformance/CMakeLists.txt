maitre_library(maitre_conformance SOURCES conformance.cc trial_data.cc DEPS maitre_engine maitre_sample)
maitre_program(maitre-conformance SOURCES main.cc DEPS maitre_conformance)
