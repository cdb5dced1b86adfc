#include "engine/ingest/layouts/bindings.h"

#include <algorithm>
#include <array>
#include <utility>

namespace maitre {
namespace {

using enum Field;

const Path& OwnPath(Field field) {
  static const auto& paths = *new auto([] {
    std::array<Path, kFieldCount> all;
    for (size_t i = 0; i < kFieldCount; ++i) all[i] = Path::ToColumn(NameOf(static_cast<Field>(i)));
    return all;
  }());
  return paths[static_cast<size_t>(field)];
}

std::vector<Field> FieldsOf(RecordKind kind) {
  std::vector<Field> fields = {kBusinessId};
  const auto add = [&](Field first, Field last) {
    for (int i = static_cast<int>(first); i <= static_cast<int>(last); ++i) {
      fields.push_back(static_cast<Field>(i));
    }
  };
  if (kind.review) add(kReviewId, kCollected);
  if (kind.business) add(kind.name_only ? kName : kMonday, kind.name_only ? kName : kInferred);
  if (kind.event) {
    add(kUserId, kUserId);
    add(kEventId, kEventTime);
  }
  return fields;
}

// Whether a path may lead to a list or an object, which a table may have flattened into columns.
bool LeadsToParts(Field field, const Path& path) {
  return field == kHours || field == kCategories || field == kReviews || field == kGeometry ||
         field == kAttributes || std::ranges::any_of(path.parts.front().steps, &Path::Step::picks);
}

class Binder {
 public:
  Binder(const Layout& layout, RecordKind kind, const Columns& columns)
      : layout_(layout), kind_(kind), columns_(columns), owners_(columns.size(), Owner::kNobody) {}

  // Each of these does nothing if the field already has a path.
  void BindChosen(const ChosenPaths& chosen, Binding& binding);
  void BindListed(Binding& binding);
  void BindOwnName(Binding& binding);

  bool HasOwnName(const Binding& binding) const {
    const std::optional<int> column = binding.column();
    return column && column == columns_.Find(OwnPath(binding.field).parts[0].steps[0].name);
  }

 private:
  enum class Owner { kNobody, kLayout, kChoice };

  const std::vector<Layout::Rivals>& PathsOf(Field field) const {
    const auto index = static_cast<size_t>(field);
    if (kind_.event) return layout_.event[index];
    const bool of_review = kind_.review || kind_.has_own_id;
    return (of_review && !layout_.review[index].empty() ? layout_.review : layout_.business)[index];
  }

  // The ways to bind a path that use no column of an owner above `most`.
  std::vector<BoundPath> Try(Field field, const Path& path, absl::Span<const std::string> within,
                             Owner most) const;
  void BindListedWithin(absl::Span<const std::string> within, Binding& binding);
  void Claim(const Binding& binding, Owner owner);

  const Layout& layout_;
  RecordKind kind_;
  const Columns& columns_;
  std::vector<Owner> owners_;
};

std::vector<BoundPath> Binder::Try(Field field, const Path& path,
                                   absl::Span<const std::string> within, Owner most) const {
  std::vector<BoundPath> found;
  for (const bool gather : {false, true}) {
    if (gather && !LeadsToParts(field, path)) break;
    std::optional<BoundPath> bound = BoundPath::Bind(path, columns_, within, gather);
    // "hours.Monday" is a day's column, and so not a part of "hours" as well.
    const Owner allowed =
        gather && field == kHours && most == Owner::kLayout ? Owner::kNobody : most;
    const auto is_free = [&](int column) { return owners_[column] <= allowed; };
    if (bound && std::ranges::all_of(bound->columns(), is_free)) found.push_back(*std::move(bound));
  }
  return found;
}

void Binder::Claim(const Binding& binding, Owner owner) {
  for (const BoundPath& path : binding.paths) {
    if (!path.certain()) continue;
    for (const int column : path.columns()) owners_[column] = std::max(owners_[column], owner);
  }
}

void Binder::BindChosen(const ChosenPaths& chosen, Binding& binding) {
  auto choice = chosen.find(binding.field);
  if (choice == chosen.end() && binding.field == kEventTime) choice = chosen.find(kDate);
  if (choice == chosen.end()) return;
  for (const Path& path : choice->second) {
    if (binding.paths.empty())
      binding.paths = Try(binding.field, path, layout_.within, Owner::kChoice);
  }
  binding.chosen = !binding.paths.empty();
  // A column that serves as the id, such as the name, keeps its other meaning.
  if (binding.field != kBusinessId) return Claim(binding, Owner::kChoice);

  // One choice applies to all files. Where that of businesses calls their id "id", the "id" of a
  // review or an event is still its own.
  if (kind_.review || kind_.event || kind_.has_own_id) {
    Binding listed{kBusinessId};
    if (binding.column() && binding.column() == columns_.Find("id")) BindListed(listed);
    if (!listed.paths.empty() && listed.column() != binding.column()) binding = std::move(listed);
  }
}

void Binder::BindListedWithin(absl::Span<const std::string> within, Binding& binding) {
  for (const Layout::Rivals& rivals : PathsOf(binding.field)) {
    const bool had_column = binding.column().has_value();
    // What another name holds is a guess in the usual layout, and so is no stand-in for a gap.
    if (had_column && layout_.is_usual()) return;
    for (const Path& path : rivals) {
      std::vector<BoundPath> found = Try(binding.field, path, within, Owner::kLayout);
      if (found.empty() || (binding.column() && found.front().columns().empty())) continue;
      if (!had_column && binding.column()) {
        binding.rival = found.front().columns().front();
      } else {
        std::ranges::move(found, std::back_inserter(binding.paths));
      }
    }
  }
}

void Binder::BindListed(Binding& binding) {
  if (!binding.paths.empty()) return;
  if (!layout_.is_usual()) {
    BindListedWithin(layout_.within, binding);
  } else {
    // What an event itself says comes before its properties.
    BindListedWithin({}, binding);
    if (kind_.event && !binding.column()) BindListedWithin(layout_.within, binding);
  }
  Claim(binding, Owner::kLayout);
}

void Binder::BindOwnName(Binding& binding) {
  const Path& path = OwnPath(binding.field);
  if (!PathsOf(binding.field).empty() || !binding.paths.empty() ||
      layout_.ignored.contains(path.parts[0].steps[0].name)) {
    return;
  }
  const absl::Span<const std::string> within = layout_.within;
  binding.paths =
      Try(binding.field, path, layout_.is_usual() ? within.first(0) : within, Owner::kNobody);
}

}  // namespace

std::optional<int> Binding::column() const {
  const auto found = std::ranges::find_if(paths, &BoundPath::certain);
  return found == paths.end() ? std::nullopt : std::optional(found->columns().front());
}

std::vector<Binding> Bind(const Layout& layout, RecordKind kind, const ChosenPaths& chosen,
                          const Columns& columns) {
  std::vector<Binding> bindings;
  for (const Field field : FieldsOf(kind)) bindings.push_back({field});
  Binder binder(layout, kind, columns);
  for (Binding& binding : bindings) binder.BindChosen(chosen, binding);
  for (Binding& binding : bindings) binder.BindListed(binding);
  for (Binding& binding : bindings) binder.BindOwnName(binding);
  std::erase_if(bindings, [](const Binding& binding) { return binding.paths.empty(); });
  for (Binding& binding : bindings) binding.sure = binding.chosen || binder.HasOwnName(binding);
  return bindings;
}

}  // namespace maitre
