#include "engine/pipeline/instance.h"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "base/status.h"
#include "engine/parallel.h"
#include "maitre/vectorised.h"

namespace maitre {
namespace {

MAITRE_VECTORISED bool AllFinite(const std::vector<float>& values) {
  // Adding one to an exponent of all ones carries into the sign bit. With no early exit, the loop
  // becomes vector code.
  uint32_t carries = 0;
  for (const float value : values)
    carries |= (std::bit_cast<uint32_t>(value) & 0x7f800000) + 0x00800000;
  return carries >> 31 == 0;
}

bool WellFormed(const Block& block) {
  uint32_t outside = 0;
  for (const uint32_t column : block.indices) outside |= column >= block.columns;
  return block.dense() ||
         (block.starts.front() == 0 && block.starts.back() == block.values.size() &&
          std::ranges::is_sorted(block.starts) && outside == 0);
}

template <typename Write>
MaitreSink SinkInto(Write& write) {
  return {&write, [](void* host, MaitreText piece) {
            (*static_cast<Write*>(host))(std::string_view(piece.data, piece.size));
          }};
}

}  // namespace

// The host's side of one call: the structs that the plugin is given, and what it hands back.
class Instance::Call {
 public:
  Call(const Instance& instance, const Job& job, const Input& given = {})
      : component_(*instance.step_->component), job_(job), given_(given) {
    context = {.struct_size = sizeof context,
               .settings = instance.settings_.data(),
               .seed = job.seed,
               .threads = static_cast<uint32_t>(job.parallel ? ThreadCount() : 1),
               .host = this,
               .parallel_for = RunTasks,
               .progress = Report,
               .fail = Fail};
    if (given.labels != nullptr) {
      labels_ = given.labels->View();
      if (!instance.step_->can(MAITRE_TAKES_WEIGHTS)) labels_.weights = nullptr;
      if (!instance.step_->can(MAITRE_TAKES_OFFSETS)) labels_.offsets = nullptr;
    }
    input = {.struct_size = sizeof input,
             .corpus = given.corpus,
             .rows = given.rows.data(),
             .row_count = given.rows.size(),
             .blocks = given.blocks.data(),
             .block_count = given.blocks.size(),
             .labels = given.labels != nullptr ? &labels_ : nullptr,
             .ratings = given.ratings.data(),
             .rating_count = given.ratings.size(),
             .restaurant_count = given.restaurant_count,
             .candidates = given.candidates ? given.candidates->data() : nullptr,
             .candidate_count = given.candidates ? given.candidates->size() : 0,
             .focus = given.focus.data(),
             .receptions = given.receptions.empty() ? nullptr : given.receptions.data(),
             .actions = given.actions.data(),
             .action_count = given.actions.size(),
             .activities = given.activities.empty() ? nullptr : given.activities.data()};
  }

  Call(const Call&) = delete;

  absl::Status Result(int code) const {
    if (code == 0) return absl::OkStatus();
    return At(component_.name,
              error_.ok() ? absl::InternalError("it failed, and gave no reason") : error_);
  }

  bool wrote() const { return block_.has_value(); }

  // The output, if it has the right rows and, where they are known, the right columns.
  absl::StatusOr<Block> Take(std::optional<size_t> columns, bool dense) {
    const bool scorer = component_.kind == MAITRE_SCORER;
    const size_t rows = component_.kind == MAITRE_EXTRACTOR ? given_.rows.size()
                        : scorer                            ? 0
                                                            : given_.blocks.front().rows;
    const char* fault = nullptr;
    if (!block_) {
      fault = "wrote no output";
    } else if ((!scorer && block_->rows != rows) ||
               block_->columns != columns.value_or(block_->columns) ||
               (dense && !block_->dense()) || !WellFormed(*block_)) {
      fault = "wrote a block of the wrong shape";
    } else if (!AllFinite(block_->values)) {
      fault = "wrote a value that is infinite or not a number";
    }
    if (fault != nullptr) return absl::InternalError(absl::StrCat(component_.name, " ", fault));
    return *std::move(block_);
  }

  MaitreContext context;
  MaitreInput input;
  const MaitreOutput output = {this, Allocate};

 private:
  static Call& Of(void* host) { return *static_cast<Call*>(host); }

  static void RunTasks(void* host, size_t count, void (*task)(void*, size_t), void* argument) {
    if (Of(host).job_.parallel) return ParallelFor(count, [&](size_t i) { task(argument, i); });
    for (size_t i = 0; i < count; ++i) task(argument, i);
  }

  static void Report(void* host, double fraction) {
    const Job& job = Of(host).job_;
    job.progress.Report(job.stage, fraction > 0 ? std::min(fraction, 1.0) : 0);
  }

  static void Fail(void* host, int bad_input, const char* message) {
    Of(host).error_ =
        bad_input != 0 ? absl::InvalidArgumentError(message) : absl::InternalError(message);
  }

  static int Allocate(void* host, uint32_t rows, uint32_t columns, uint64_t entries,
                      MaitreBuffers* buffers) try {
    Block& block = Of(host).block_.emplace(
        entries == MAITRE_DENSE
            ? Block::Dense(rows, columns)
            : Block{rows, columns, std::vector<uint64_t>(size_t{rows} + 1),
                    std::vector<uint32_t>(entries), std::vector<float>(entries)});
    *buffers = {block.starts.data(), block.indices.data(), block.values.data()};
    return 0;
  } catch (const std::exception&) {
    return 1;
  }

  const MaitreComponent& component_;
  const Job& job_;
  const Input given_;
  MaitreLabels labels_ = {};
  std::optional<Block> block_;
  absl::Status error_;
};

Instance::Instance(Step step)
    : step_(std::make_unique<Step>(std::move(step))), state_(nullptr, step_->component->destroy) {
  for (const Value& value : step_->values) settings_.push_back({value.number, value.text.c_str()});
}

absl::Status Instance::Fit(const Input& input, const Job& job, Block* output) {
  Call call(*this, job, input);
  void* fitted = nullptr;
  RETURN_IF_ERROR(call.Result(step_->component->fit(
      &call.context, &call.input, output != nullptr ? &call.output : nullptr, &fitted)));
  state_.reset(fitted);
  if (step_->component->kind == MAITRE_CLASSIFIER) {
    columns_ = input.labels->outputs();
    if (call.wrote()) {
      ASSIGN_OR_RETURN(*output, call.Take(columns_, /*dense=*/true));
    }
  } else if (output != nullptr) {
    ASSIGN_OR_RETURN(*output, call.Take(std::nullopt, /*dense=*/false));
    columns_ = output->columns;
  }
  return absl::OkStatus();
}

absl::StatusOr<Block> Instance::Apply(const Input& input, const Job& job) const {
  Call call(*this, job, input);
  const MaitreComponent& component = *step_->component;
  RETURN_IF_ERROR(
      call.Result(component.apply(state_.get(), &call.context, &call.input, &call.output)));
  const size_t candidates = input.candidates ? input.candidates->size() : input.restaurant_count;
  return call.Take(component.kind == MAITRE_SCORER ? candidates : columns_,
                   component.kind >= MAITRE_CLASSIFIER);
}

absl::StatusOr<Block> Instance::Explain(const Input& input, const Job& job) const {
  Call call(*this, job, input);
  RETURN_IF_ERROR(call.Result(
      step_->component->explain(state_.get(), &call.context, &call.input, &call.output)));
  size_t columns = 0;
  for (const MaitreBlock& block : input.blocks) columns += block.columns;
  return call.Take(columns, /*dense=*/false);
}

absl::StatusOr<Instance::Column> Instance::Describe(uint32_t column) const {
  Column described;
  if (step_->component->name_column == nullptr) return described;
  const Job job;
  const Call call(*this, job);
  auto append = [&](std::string_view piece) { described.name += piece; };
  const MaitreSink sink = SinkInto(append);
  int64_t source = -1;
  RETURN_IF_ERROR(call.Result(
      step_->component->name_column(state_.get(), &call.context, column, &sink, &source)));
  if (source >= 0) described.source = source;
  return described;
}

void Instance::Transfer(sdk::State& state) {
  const MaitreComponent& component = *step_->component;
  const Job job;
  const Call call(*this, job);
  const auto require = [&](int code) {
    if (code != 0) throw TransferError{absl::FailedPreconditionError(call.Result(code).message())};
  };
  uint32_t version = component.state_version;
  uint64_t size = 0;
  const auto save = [&](auto write) {
    const MaitreSink sink = SinkInto(write);
    require(component.save(state_.get(), &call.context, &sink));
  };
  // Saving twice, once for the size, is far quicker than a copy.
  if (!state.loading()) save([&](std::string_view piece) { size += piece.size(); });
  state(version, columns_, size);
  if (!state.loading()) return save([&](std::string_view piece) { state.Put(piece); });
  const std::string_view bytes = state.Take(size);
  if (version != component.state_version) {
    throw TransferError{absl::FailedPreconditionError(absl::StrCat(
        "it holds version ", version, " of the state of ", component.name, ", and the plugin ",
        step_->plugin->name, " reads version ", component.state_version, "; train it again"))};
  }
  void* loaded = nullptr;
  require(component.load(&call.context, {bytes.data(), bytes.size()}, &loaded));
  state_.reset(loaded);
}

}  // namespace maitre
