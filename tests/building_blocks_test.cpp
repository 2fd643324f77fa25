#include <thread>

#include "base/cpu_limit.h"
#include "harness.h"
#include "measure/timings.h"
#include "store/pool.h"

namespace stockbench {
namespace {

// Tells the test when a thread has joined a queue, so that no test has to sleep for it.
class QueueWatcher : public Scheduler {
 public:
  void starting(StepContext& /*steps*/, const Step& /*step*/) override {}
  void finished(StepContext& /*steps*/, const StepResult& /*result*/) override {}
  bool blocked(StepContext& /*steps*/, Event& event, bool /*can_time_out*/) override {
    queued.raise();
    return instead_of_waiting ? instead_of_waiting() : event.wait();
  }

  Event queued;
  std::function<bool()> instead_of_waiting;
};

class Waiting : public testing::Test {
 protected:
  History history_{resolve(values_of("threads=8"), {}), 1};
  QueueWatcher watcher_;
  StepContext steps_{history_, 0, {}, &watcher_};
};

TEST_F(Waiting, ASemaphoreServesItsWaitersInOrder) {
  Semaphore semaphore(1);
  ASSERT_TRUE(semaphore.acquire(steps_, 1h));
  std::vector<size_t> served;
  std::vector<std::jthread> threads;
  for (size_t thread = 1; thread <= 5; ++thread) {
    watcher_.queued.lower();
    threads.emplace_back([&, thread] {
      StepContext steps(history_, thread, {}, &watcher_);
      if (semaphore.acquire(steps, 1h)) served.push_back(thread);
      semaphore.release();
    });
    watcher_.queued.wait();
  }
  semaphore.release();
  threads.clear();
  EXPECT_THAT(served, testing::ElementsAre(1, 2, 3, 4, 5));
  EXPECT_TRUE(semaphore.try_to_acquire());
}

TEST_F(Waiting, ATimeoutLosesNoPermit) {
  Semaphore semaphore(0);
  watcher_.instead_of_waiting = [] { return false; };
  EXPECT_FALSE(semaphore.acquire(steps_, 1h));
  watcher_.instead_of_waiting = [&] {
    semaphore.release();
    return false;
  };
  EXPECT_TRUE(semaphore.acquire(steps_, 1h)) << "the permit came just as the wait ended";
  EXPECT_FALSE(semaphore.try_to_acquire());
}

struct Numbered {
  int number;
  bool is_broken = false;
  bool broken() const { return is_broken; }
};

TEST_F(Waiting, APoolLendsEachConnectionOnceAndReplacesABrokenOne) {
  int opened = 0;
  bool refuses = false;
  Pool<Numbered> pool({2, 1h}, [&] {
    if (refuses) throw StoreError(StoreError::Kind::denied, "refused");
    return std::make_unique<Numbered>(Numbered{++opened});
  });
  const auto first = pool.take(steps_);
  auto second = pool.take(steps_);
  EXPECT_NE(first->number, second->number);
  watcher_.instead_of_waiting = [] { return false; };
  EXPECT_THAT(error_of([&] { pool.take(steps_); }), HasSubstr("pool-timeout"));

  second->is_broken = true;
  second.reset();
  refuses = true;
  EXPECT_EQ(error_of([&] { pool.take(steps_); }), "refused");
  refuses = false;
  EXPECT_EQ(pool.take(steps_)->number, 3) << "the failed replacement did not shrink the pool";
}

// Request n arrives at n ms and takes n ms. The even ones buy.
std::vector<Record> hundred_requests() {
  std::vector<Record> records;
  for (int id = 1; id <= 100; ++id) {
    Record& record = records.emplace_back(Record{id * 1ms, id * 1ms, id * 2ms});
    record.set(Flag::started);
    record.outcome = id % 2 == 0 ? Outcome::sold : Outcome::sold_out;
  }
  return records;
}

TEST(TimingsOfARun, AreExactAndLeaveOutWhatNeverStarted) {
  std::vector<Record> records = hundred_requests();
  records.push_back(Record{0s, 0s, 1h});
  const Timings timings = Timings::of({records, {}});
  EXPECT_EQ(timings.timed_requests, 100);
  EXPECT_EQ(timings.length, 200ms);
  const Latency all = timings.all.value();
  EXPECT_EQ(std::tuple(all.least, all.mean, all.at(0.5), all.at(0.99), all.at(1)),
            std::tuple(1ms, 50500us, 50ms, 99ms, 100ms));
  EXPECT_EQ(timings.sales.value().mean, 51ms);
  ASSERT_EQ(timings.slices.size(), 10U);
  EXPECT_EQ(std::pair(timings.slices[0].sales, timings.slices[0].p99),
            std::pair(int64_t{5}, std::optional<Nanos>(10ms)));
}

TEST(TimingsOfARun, GiveTheBacklogAndTheStopAfterAFault) {
  const std::vector<Record> records = hundred_requests();
  EXPECT_EQ(longest_backlog({records, {}}), 100ms);
  EXPECT_EQ(longest_stop({records, {}}, 50ms, std::nullopt), 4ms);
  EXPECT_EQ(longest_stop({records, {}}, 50ms, 300ms), 100ms);
  EXPECT_EQ(longest_stop({records, {}}, 250ms, std::nullopt), std::nullopt);
}

using CpuLimit = InFolder;

TEST_F(CpuLimit, IsTheLowestOfAGroupAndItsParents) {
  const auto limit_with = [&](const std::string& files) {
    shell("rm -rf proc sys; mkdir -p proc/self sys/fs/cgroup/{a/b,cpu\\,cpuacct}; " + files);
    return cgroup_cpu_limit(folder());
  };
  const std::string version_two = "echo 0::/a/b >proc/self/cgroup; cd sys/fs/cgroup; echo max 100000 >a/b/cpu.max; ";
  EXPECT_EQ(limit_with(version_two), std::nullopt);
  EXPECT_EQ(limit_with(version_two + "echo 150000 100000 >a/cpu.max; echo 400000 100000 >cpu.max"), 1.5);
  EXPECT_EQ(limit_with("echo 3:cpu,cpuacct:/docker/x >proc/self/cgroup; cd sys/fs/cgroup/cpu,cpuacct; "
                       "echo 50000 >cpu.cfs_quota_us; echo 100000 >cpu.cfs_period_us"),
            0.5);
}

}  // namespace
}  // namespace stockbench
