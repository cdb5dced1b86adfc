// The commands that remove records, take reviews down, and prune.
#include <functional>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "clients/cli/failure.h"
#include "clients/cli/grammar/command.h"
#include "maitre/v1/removal_service.pb.h"

namespace maitre::cli {
namespace {

void AddRemove(const Command& root) {
  auto& request = root.NewOptions<v1::RemoveRecordsRequest>();
  const Command command = root.AddCall<v1::ImportSummary>(
      "remove", "Remove reviews, businesses or events from a dataset", request);
  command.Argument("DATASET", *request.mutable_dataset(), "The dataset to remove them from");
  command.Value("--review", "ID", *request.mutable_review_ids(), "A review to remove").Repeated();
  command.Value("--business", "ID", *request.mutable_business_ids(), "A business to remove")
      .Repeated();
  command.Value("--event", "ID", *request.mutable_event_ids(), "An event to remove").Repeated();
  command
      .Flag(
          "--with-records", [&] { request.set_with_records(true); },
          "Also remove the businesses' reviews and events")
      .Needs("--business");
  command.Flag(
      "--allow-missing", [&] { request.set_allow_missing(true); },
      "Pass over ids that the dataset lacks");
}

void AddTakedown(const Command& root) {
  auto& request = root.NewOptions<v1::TakeDownReviewsRequest>();
  const Command command = root.AddCall<v1::TakeDownReviewsResponse>(
      "takedown", "Permanently delete reviews, and keep their text out", request);
  command.Argument("DATASET", *request.mutable_dataset(), "The dataset to take them out of");
  command
      .Value("REVIEW_ID", "", *request.mutable_review_ids(),
             "The reviews' ids, as a quote or an export shows them")
      .Required();
}

// Parses "30d", "12h", "1h30m" or "0".
int64_t SecondsOf(absl::string_view text) {
  absl::Duration duration;
  if (uint32_t days = 0; absl::ConsumeSuffix(&text, "d")) {
    if (absl::SimpleAtoi(text, &days)) return absl::ToInt64Seconds(days * absl::Hours(24));
  } else if (absl::ParseDuration(text, &duration)) {
    return absl::ToInt64Seconds(duration);
  }
  RejectValue("--keep-for", "give a time such as 30d, 12h, 10m or 0");
}

// `policy` is called only for the options that are given.
void AddPolicyOptions(const Command& command, const std::function<v1::RetentionPolicy*()>& policy) {
  const auto add_count = [&](const char* name, auto set, const char* help) {
    command
        .OnValue<int>(
            name, "N", [=](int count) { (policy()->*set)(count); }, help)
        .Positive();
  };
  add_count("--revisions", &v1::RetentionPolicy::set_revisions,
            "Keep each dataset's newest N revisions; by default all");
  add_count("--versions", &v1::RetentionPolicy::set_versions,
            "Keep each model's newest N versions; by default all");
  add_count("--operations", &v1::RetentionPolicy::set_operations,
            "Keep the newest N finished operations; by default all");
  command.OnValue(
      "--keep-for", "TIME",
      [=](auto& text) { policy()->mutable_keep_for()->set_seconds(SecondsOf(text)); },
      "Also keep what was replaced within this time, such as 30d; by default 1h");
}

void SetRetention(const Client& client, const Console& console,
                  const v1::SetRetentionRequest& request) {
  if (!request.has_policy()) {
    throw Failure(ExitCode::kBadInput,
                  "retention set takes some of: --revisions, --versions or --operations");
  }
  console.Show(client.Call<v1::RetentionPolicy>(request));
}

void AddRetention(const Command& root) {
  const Command retention =
      root.AddCall<v1::RetentionPolicy>("retention", "Show, set or apply the policy that prunes",
                                        root.NewOptions<v1::GetRetentionRequest>());
  auto& set = root.NewOptions<v1::SetRetentionRequest>();
  AddPolicyOptions(
      retention.Add("set", "Replace the policy, which then runs by itself", set, SetRetention),
      [&] { return set.mutable_policy(); });
  retention.AddCall<v1::RetentionPolicy>("off", "Prune nothing from now on",
                                         root.NewOptions<v1::SetRetentionRequest>());

  auto& request = root.NewOptions<v1::PruneRequest>();
  const Command prune = retention.AddCall<v1::PruneResponse>(
      "prune", "Apply the policy now, or the one that these options give", request);
  AddPolicyOptions(prune, [&] { return request.mutable_policy(); });
  prune.Flag(
      "--dry-run", [&] { request.set_dry_run(true); }, "Say what would go, and delete nothing");
}

}  // namespace

void AddRemovalCommands(const Command& root) {
  AddRemove(root);
  AddTakedown(root);
  AddRetention(root);
}

}  // namespace maitre::cli
