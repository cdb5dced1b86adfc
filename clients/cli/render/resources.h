// What the server stores and offers, for people: one thing in full, or a list as a table. Each
// function gives whole lines unless it says otherwise.
#pragma once

#include <string>
#include <vector>

#include "maitre/v1/dataset.pb.h"
#include "maitre/v1/operation.pb.h"

namespace maitre::cli {

std::string Render(const v1::ImportSummary& summary);
std::string Render(const v1::EraseUserResponse& erasure);
std::string Render(const v1::Dataset& dataset);
std::string Render(const v1::Model& model);
std::string Render(const v1::Evaluation& evaluation, int width,
                   const std::vector<std::string>& wanted = {});
std::string Render(const v1::Operation& operation);

// What a finished training made, in a few lines and without the recipe.
std::string RenderTraining(const v1::Operation& operation);

// An empty list says how to make the first entry.
std::string Render(const std::vector<v1::Dataset>& datasets);
std::string Render(const std::vector<v1::Model>& models);
std::string Render(const std::vector<v1::Evaluation>& evaluations);
std::string Render(const std::vector<v1::Operation>& operations);
std::string Render(const std::vector<v1::Component>& components);
std::string Render(const std::vector<v1::Layout>& layouts);
std::string Render(const std::vector<v1::Preset>& presets);
std::string Render(const std::vector<v1::Study>& studies);

// Part of a line: "words(stem=porter) > tfidf | ridge".
std::string Spelling(const v1::Pipeline& pipeline);

// Part of a line: "4.2 s, 310.5 MB of memory". Empty until the operation has run.
std::string Cost(const v1::Operation& operation);

}  // namespace maitre::cli
