#include "engine/pipeline/artifact.h"

#include <google/protobuf/text_format.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/status.h"
#include "engine/pipeline/instance.h"
#include "engine/records/sha256.h"

namespace maitre {
namespace {

static_assert(std::endian::native == std::endian::little);

struct Header {
  std::array<char, 6> magic = {'M', 'A', 'I', 'T', 'R', 'E'};
  uint16_t format = kArtifactFormat;
  Sha256::Digest digest = {};
};

absl::Status Damaged() {
  return absl::DataLossError("the stored model is damaged; train it again");
}

absl::Status CheckVersion(const char* of, uint32_t found, uint32_t ours) {
  if (found == ours) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("the model has ", of, " ", found, ", and this server has ", ours,
                   "; use the release that trained it, or train it again"));
}

}  // namespace

int FormatOfArtifact(absl::string_view artifact) {
  Header header;
  sdk::State state(std::string_view(artifact.data(), artifact.size()));
  state(header);
  return header.format;
}

absl::StatusOr<std::string> WriteArtifact(v1::Task task, const Recipe& recipe,
                                          absl::FunctionRef<void(sdk::State&)> transfer) try {
  TokeniserVersion tokeniser = recipe.tokeniser();
  std::string recipe_bytes;  // As text, which puts a map's keys in order.
  google::protobuf::TextFormat::PrintToString(recipe.ToProto(), &recipe_bytes);
  const auto save = [&](sdk::State::Writer writer) {
    sdk::State state(std::move(writer));
    state(tokeniser, task, recipe_bytes);
    transfer(state);
  };
  std::string artifact(sizeof(Header), '\0');
  size_t size = artifact.size();
  save([&](std::string_view bytes) { size += bytes.size(); });
  artifact.reserve(size);
  save([&](std::string_view bytes) { artifact += bytes; });
  const Header header = {.digest = Sha256::Of(absl::string_view(artifact).substr(sizeof(Header)))};
  std::memcpy(artifact.data(), &header, sizeof header);
  return artifact;
} catch (const TransferError& error) {
  return error.status;
}

absl::Status ReadArtifact(absl::string_view artifact, v1::Task task, const Registry& registry,
                          absl::Span<const RecipeForm> forms,
                          absl::FunctionRef<void(const Recipe&, sdk::State&)> transfer) try {
  sdk::State state(std::string_view(artifact.data(), artifact.size()));
  const Header ours;
  Header header;
  state(header);
  if (header.magic != ours.magic) return Damaged();
  if (header.format < kOldestArtifactFormat || header.format > kArtifactFormat)
    return CheckVersion("format", header.format, kArtifactFormat);
  if (header.digest != Sha256::Of(artifact.substr(sizeof header))) return Damaged();

  uint32_t tokeniser = 0;
  int32_t its_task = 0;
  std::string recipe_bytes;
  state(tokeniser, its_task, recipe_bytes);
  const auto newest_tokeniser = static_cast<uint32_t>(kTokeniserVersion);
  if (tokeniser == 0 || tokeniser > newest_tokeniser)
    return CheckVersion("tokeniser", tokeniser, newest_tokeniser);
  if (its_task != task)
    return absl::FailedPreconditionError("the model was trained for the other task");
  v1::Recipe stored;
  if (!google::protobuf::TextFormat::ParseFromString(recipe_bytes, &stored)) return Damaged();
  absl::StatusOr<Recipe> recipe = Recipe::Check(registry, forms, stored);
  if (!recipe.ok()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the model needs a plugin that is missing or has changed: ", recipe.status().message()));
  }
  recipe->set_tokeniser(static_cast<TokeniserVersion>(tokeniser));
  transfer(*recipe, state);
  return state.exhausted() ? absl::OkStatus() : Damaged();
} catch (const TransferError& error) {
  return At("the model cannot be loaded", error.status);
} catch (const std::runtime_error&) {
  return Damaged();
}

}  // namespace maitre
