#include "server/serving/loaded_models.h"

#include <atomic>
#include <functional>
#include <future>
#include <latch>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "tests/status_matchers.h"

namespace maitre {
namespace {

using enum absl::StatusCode;
using std::chrono::seconds;
using storage::Inventory;

constexpr int64_t kModelBytes = 10;
const absl::Status kDown = absl::UnavailableError("the database is down");
const absl::Status kDamaged = absl::DataLossError("damaged");
const absl::Status kNoMemory = absl::ResourceExhaustedError("the server is out of memory");

// A database in memory. Set its hooks only while no other thread uses it.
class FakeSource : public ModelSource {
 public:
  // Each of these two returns the new revision or version.
  int32_t Write(const std::string& dataset) {
    const std::lock_guard lock(mutex_);
    return ++revisions_[dataset];
  }
  int32_t Train(const std::string& name, const std::string& dataset, v1::Task task = v1::TASTE) {
    const std::lock_guard lock(mutex_);
    revisions_.try_emplace(dataset, 1);
    versions_.insert(versions_.begin(), {++last_id_, name, ++last_versions_[name], task, dataset});
    return versions_.front().version;
  }
  void DeleteDataset(const std::string& dataset) {
    const std::lock_guard lock(mutex_);
    revisions_.erase(dataset);
    std::erase_if(versions_, [&](const auto& model) { return model.dataset == dataset; });
  }
  void AddPlugin() { plugins_ = std::make_shared<Registry>(); }

  absl::StatusOr<Inventory> ReadInventory() override {
    Inventory inventory;
    {
      const std::lock_guard lock(mutex_);
      for (const auto& [name, revision] : revisions_) inventory.datasets[name] = {{1, revision}};
      for (const Inventory::Model& model : versions_) inventory.AddVersion(model);
    }
    if (const absl::Status status = on_read(); !status.ok()) return status;
    return inventory;
  }
  std::shared_ptr<const Registry> plugins() const override { return plugins_; }
  absl::StatusOr<LoadedModel::Handle> Load(const ModelToLoad& wanted, const Registry&) override {
    if (const absl::Status status = on_load(wanted); !status.ok()) return status;
    auto loaded = std::make_shared<LoadedModel>();
    loaded->stored = wanted.model;
    loaded->data = wanted.dataset.newest;
    loaded->bytes = kModelBytes;
    return loaded;
  }
  void Free(std::vector<LoadedModel::Handle>) override {}

  std::function<absl::Status()> on_read = [] { return absl::OkStatus(); };
  std::function<absl::Status(const ModelToLoad&)> on_load = [](auto&) { return absl::OkStatus(); };

 private:
  std::mutex mutex_;
  std::map<std::string, int32_t> revisions_;
  std::map<std::string, int32_t> last_versions_;
  std::vector<Inventory::Model> versions_;  // Newest first.
  int64_t last_id_ = 0;
  std::shared_ptr<const Registry> plugins_ = std::make_shared<Registry>();
};

// Stalls the one load of a version, from its start until Release.
class SlowLoad {
 public:
  SlowLoad(FakeSource& source, const std::string& reference) {
    source.on_load = [this, reference](const ModelToLoad& load) {
      if (load.model.Reference() == reference && !used_.exchange(true)) {
        started_.count_down();
        released_.wait();
      }
      return absl::OkStatus();
    };
  }
  void AwaitStart() { started_.wait(); }
  void Release() { released_.count_down(); }

 private:
  std::atomic<bool> used_ = false;
  std::latch started_{1};
  std::latch released_{1};
};

template <typename Function>
auto InBackground(Function function) {
  return std::async(std::launch::async, function);
}

class LoadedModelsTest : public testing::Test {
 protected:
  // "NAME@VERSION at REVISION".
  static std::string Describe(const Pin& pin) {
    return absl::StrCat(pin.model->stored.Reference(), " at ", pin.provenance.revision());
  }
  std::string Ask(absl::string_view model, v1::Task task = v1::TASTE) {
    return Describe(Ok(models_.Choose({task, model})));
  }
  std::string InMemory(absl::string_view model, v1::Task task = v1::TASTE) {
    const std::optional<Pin> pin = models_.TryChoose({task, model});
    return pin ? Describe(*pin) : "nothing";
  }
  void Write(const std::string& dataset) {
    source_.Write(dataset);
    models_.CatchUpOnDataset(dataset);
  }
  void FailLoadsOf(int32_t version, const absl::Status& failure) {
    source_.on_load = [=](const ModelToLoad& load) {
      return load.model.version == version ? failure : absl::OkStatus();
    };
  }

  FakeSource source_;
  LoadedModels models_{source_, 3 * kModelBytes};
};

TEST_F(LoadedModelsTest, AWriteIsServedFromMemoryOnceItIsAcknowledged) {
  source_.Train("a", "d");
  EXPECT_EQ(InMemory("a"), "nothing");
  EXPECT_EQ(Ask("a"), "a@1 at 1");
  source_.on_load = [](const ModelToLoad& load) { return load.earlier ? absl::OkStatus() : kDown; };
  Write("d");
  EXPECT_EQ(InMemory("a"), "a@1 at 2");
  EXPECT_EQ(models_.usage().models, 1);

  source_.Write("d");
  EXPECT_EQ(Describe(Ok(models_.Choose({v1::TASTE, "a", "", 3}))), "a@1 at 3");
  EXPECT_THAT(models_.Choose({v1::TASTE, "a", "", 4}), Fails(kOutOfRange, "at revision 3"));
}

TEST_F(LoadedModelsTest, RequestsShareALoadThatHoldsUpNoOtherName) {
  source_.Train("a", "d");
  source_.Train("b", "d");
  SlowLoad slow(source_, "a@1");
  auto first = InBackground([&] { return Ask("a"); });
  auto second = InBackground([&] { return Ask("a"); });
  slow.AwaitStart();
  EXPECT_EQ(Ask("b"), "b@1 at 1");
  slow.Release();
  EXPECT_EQ(first.get(), second.get());
  EXPECT_EQ(models_.usage().loads, 2);
}

TEST_F(LoadedModelsTest, ASlowSwapDelaysNoWriteToAnotherDataset) {
  for (const v1::Task task : {v1::TASTE, v1::HOURS}) {
    const std::string large = absl::StrCat("large", task), small = absl::StrCat("small", task);
    source_.Train(large, large, task);
    source_.Train(small, small);
    Ask(large, task);
    Ask(small);
    source_.Train(large, large, task);
    SlowLoad slow(source_, large + "@2");
    auto refresh = InBackground([&] { return models_.Refresh(); });
    slow.AwaitStart();

    Write(small);
    EXPECT_EQ(InMemory(small), small + "@1 at 2");
    EXPECT_EQ(InMemory(large, task), large + "@1 at 1");
    if (task == v1::HOURS) {  // It holds no data, so even its own dataset need not wait.
      Write(large);
      EXPECT_EQ(InMemory(large, task), large + "@1 at 2");
    }
    slow.Release();
    Ok(refresh.get());
    EXPECT_THAT(InMemory(large, task), testing::StartsWith(large + "@2"));
  }
}

TEST_F(LoadedModelsTest, AWriteWaitsForASwapToAVersionOfItsDataset) {
  source_.Train("a", "old");
  Ask("a");
  source_.Train("a", "new");
  SlowLoad slow(source_, "a@2");
  auto refresh = InBackground([&] { return models_.Refresh(); });
  slow.AwaitStart();
  auto write = InBackground([&] { Write("new"); });
  EXPECT_EQ(write.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  slow.Release();
  write.get();
  EXPECT_EQ(InMemory("a"), "a@2 at 2");
}

TEST_F(LoadedModelsTest, AMissedWriteRefusesOnlyWhatItAffects) {
  source_.Train("a", "d");
  source_.Train("b", "e");
  Ask("a");
  Ask("b");
  FailLoadsOf(1, kDown);
  Write("d");
  EXPECT_THAT(models_.Choose({v1::TASTE, "a"}), Fails(kUnavailable, "has not caught up"));
  EXPECT_EQ(Ask("b"), "b@1 at 1");

  source_.on_read = [] { return kDown; };
  models_.CatchUpOnVersion("b", source_.Train("b", "e"));
  EXPECT_THAT(models_.Choose({v1::TASTE, "b"}), Fails(kUnavailable, "has not caught up"));
  EXPECT_FALSE(models_.Freshness().ok());

  source_.on_read = [] { return absl::OkStatus(); };
  FailLoadsOf(0, kDown);
  EXPECT_EQ(Ask("a"), "a@1 at 2");
  EXPECT_EQ(Ask("b"), "b@2 at 1");
  Ok(models_.Freshness());
}

TEST_F(LoadedModelsTest, ARefusedVersionGivesWayUntilThePluginsChange) {
  source_.Train("a", "d");
  source_.Train("a", "d");
  FailLoadsOf(2, kDamaged);
  EXPECT_EQ(Ask("a"), "a@1 at 1");
  EXPECT_THAT(models_.Choose({v1::TASTE, "a@2"}), Fails(kDataLoss, "damaged"));
  EXPECT_EQ(models_.usage().refused, 1);

  FailLoadsOf(0, kDamaged);
  source_.AddPlugin();
  Ok(models_.Refresh());
  EXPECT_EQ(InMemory("a"), "a@2 at 1");
}

TEST_F(LoadedModelsTest, NoOlderVersionAnswersForOneThatAwaitsMemory) {
  source_.Train("a", "d");
  source_.Train("a", "d");
  Ask("a");
  FailLoadsOf(2, kNoMemory);
  Write("d");
  EXPECT_THAT(models_.Choose({v1::TASTE, "a"}), Fails(kResourceExhausted, "out of memory"));
  EXPECT_FALSE(models_.Freshness().ok());

  FailLoadsOf(0, kNoMemory);
  Ok(models_.Refresh());
  EXPECT_EQ(InMemory("a"), "a@2 at 2");
  Ok(models_.Freshness());
}

TEST_F(LoadedModelsTest, EvictsTheLeastRecentlyAskedForAndFreesNoPinnedModel) {
  for (const char* name : {"a", "b", "c", "d"}) source_.Train(name, name);
  std::optional<Pin> pin = Ok(models_.Choose({v1::TASTE, "a"}));
  const std::weak_ptr<const LoadedModel> pinned = pin->model;
  Ask("b");
  Ask("c");
  Write("a");  // A swap is not a use, and its two copies evict nothing.
  EXPECT_EQ(models_.usage().evictions, 0);
  Ask("d");
  EXPECT_EQ(InMemory("a"), "nothing");
  EXPECT_EQ(InMemory("b"), "b@1 at 1");

  pin.reset();
  EXPECT_FALSE(pinned.expired()) << "a request must not pay for freeing a model";
  Ok(models_.Refresh());
  EXPECT_TRUE(pinned.expired());
}

TEST_F(LoadedModelsTest, KeepsAReplacedVersionOnlyIfItWasAskedForByNumber) {
  source_.Train("a", "d");
  Ask("a@1");
  for (int i = 0; i < 2; ++i) models_.CatchUpOnVersion("a", source_.Train("a", "d"));
  EXPECT_EQ(InMemory("a"), "a@3 at 1");
  EXPECT_EQ(InMemory("a@2"), "nothing");
  EXPECT_EQ(InMemory("a@1"), "a@1 at 1");

  source_.DeleteDataset("d");
  models_.CatchUpOnDataset("d");
  EXPECT_EQ(models_.usage().models, 0);
}

TEST(ServingPolicyTest, TheWaitBeforeARetryDoublesUpToFiveMinutes) {
  FakeSource source;
  source.Train("a", "d");
  ServingPolicy policy(kModelBytes);
  policy.Adopt({std::make_shared<Inventory>(Ok(source.ReadInventory())), 1});
  const ModelToLoad load = *Ok(policy.Choose({v1::TASTE, "a"})).to_load;
  ServingPolicy::Time now;
  for (const int wait : {4, 8, 16, 32, 64, 128, 256, 300, 300}) {
    EXPECT_EQ(policy.NoteLoad(load, kDamaged, source.plugins(), now), wait == 4);
    now += seconds(wait);
    EXPECT_EQ(policy.DueRetries(source.plugins(), now - seconds(1)).size(), 0U);
    EXPECT_EQ(policy.DueRetries(source.plugins(), now).size(), 1U);
  }
}

void RaiseTo(std::atomic<int32_t>& highest, int32_t value) {
  for (int32_t seen = highest; seen < value && !highest.compare_exchange_weak(seen, value);) {
  }
}

// Threads write, train, refresh and ask at random, while reads and loads stall and fail. Each name
// moves between datasets as it is trained, and the budget is too small for all the names.
TEST_F(LoadedModelsTest, NoAnswerIsOlderThanAnAcknowledgedWrite) {
  constexpr int kNames = 5, kDatasets = 3;
  const auto task_of = [](int name) { return name == 0 ? v1::HOURS : v1::TASTE; };
  static thread_local std::mt19937 random;
  const auto misbehave = [] {
    if (random() % 2 == 0) std::this_thread::sleep_for(std::chrono::microseconds(random() % 300));
    return random() % 30 == 0 ? absl::UnavailableError("down") : absl::OkStatus();
  };
  source_.on_read = misbehave;
  source_.on_load = [&](const ModelToLoad&) { return misbehave(); };
  for (int i = 0; i < kNames; ++i) {
    source_.Train(absl::StrCat(i), absl::StrCat(i % kDatasets), task_of(i));
  }

  std::atomic<int32_t> revisions[kDatasets] = {}, versions[kNames] = {};  // As acknowledged.
  std::atomic<int> answers = 0;
  const auto act = [&](int seed) {
    random.seed(seed);
    for (int step = 0; step < 1500; ++step) {
      const int n = random() % kNames, d = random() % kDatasets, action = random() % 100;
      const std::string name = absl::StrCat(n), dataset = absl::StrCat(d);
      if (action < 15) {
        const int32_t revision = source_.Write(dataset);
        models_.CatchUpOnDataset(dataset);
        RaiseTo(revisions[d], revision);
      } else if (action < 16) {
        const int32_t version = source_.Train(name, dataset, task_of(n));
        models_.CatchUpOnVersion(name, version);
        RaiseTo(versions[n], version);
      } else if (action < 19) {
        models_.Refresh().IgnoreError();
      } else {
        const std::vector<int32_t> least_revisions(revisions, revisions + kDatasets);
        const int32_t least_version = versions[n];
        std::optional<Pin> pin = models_.TryChoose({task_of(n), name});
        if (!pin) {
          absl::StatusOr<Pin> chosen = models_.Choose({task_of(n), name});
          if (absl::IsUnavailable(chosen.status())) continue;
          pin = Ok(std::move(chosen));
        }
        ++answers;
        ASSERT_GE(pin->provenance.model_version(), least_version);
        ASSERT_GE(pin->data.revision, least_revisions[std::stoi(pin->provenance.dataset())]);
        if (task_of(n) == v1::TASTE) ASSERT_EQ(pin->model->data.revision, pin->data.revision);
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    for (int seed = 0; seed < 6; ++seed) threads.emplace_back(act, seed);
  }
  EXPECT_GT(answers, 3000);

  while (!models_.Refresh().ok()) {
  }
  Ok(models_.Freshness());
  EXPECT_LE(models_.usage().models, 3);
}

}  // namespace
}  // namespace maitre
