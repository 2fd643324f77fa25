#include "runner/host.h"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <bit>
#include <cstring>
#include <fstream>
#include <thread>

#include "base/text.h"
#include "runner/serve.h"

namespace stockbench {
namespace {

void tune_process(int64_t threads) {
  prctl(PR_SET_TIMERSLACK, 1);  // the default of 50 us would be added to every `rtt`
  // A woken buyer then waits for a core instead of preempting, which saves context switches.
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);
  // Since Linux 6.17 a process's futex table is sized by its cores, so with many sleepers every wake walks a long
  // chain. Older kernels refuse the call and have no need of it.
  constexpr int kFutexHash = 78;
  constexpr int kSetSlots = 1;
  prctl(kFutexHash, kSetSlots, std::bit_ceil(static_cast<uint64_t>(4 * threads + 16)), 0, 0);
}

EnvironmentError too_many_threads(int64_t started, int error) {
  rlimit processes{};
  getrlimit(RLIMIT_NPROC, &processes);
  int64_t maps = 0;
  std::ifstream("/proc/sys/vm/max_map_count") >> maps;
  return EnvironmentError(
      "the system refused another thread after {} ({}). Each counts against `ulimit -u` ({}), `ulimit "
      "-v` and a container's pids.max, and twice against `sysctl vm.max_map_count` ({}); raise the one "
      "that was hit, or lower --threads",
      with_commas(started), std::strerror(error), static_cast<int64_t>(processes.rlim_cur), maps);
}

class Host {
 public:
  Host(Instance& instance, const Requests& requests, bool replacement)
      : instance_(instance),
        settings_(instance.shop().settings),
        history_(instance.history()),
        control_(history_.control()),
        requests_(requests),
        replacement_(replacement),
        threads_(threads_of(settings_, instance.number())) {
    if (replacement) list_unstarted_requests();
  }

  void start(size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const auto body = [](void* host) -> void* {
      static_cast<Host*>(host)->buy();
      return nullptr;
    };
    for (int64_t started = 0; started < threads_; ++started) {
      pthread_t thread{};
      const int error = pthread_create(&thread, &attributes, body, this);
      if (error == 0) continue;
      // Threads that have started use this object, so there is no unwinding from here; the parent ends the process.
      const EnvironmentError refusal = too_many_threads(started, error);
      control_.fatal.leave(refusal.what(), refusal.status());
      Event().wait();
    }
    pthread_attr_destroy(&attributes);
  }

  void wait_for_buyers() { all_done_.wait(); }

 private:
  // The killed instance's idle threads had taken requests that were not due yet. A living thread may be waiting for
  // one of these too; the first to start it serves it.
  void list_unstarted_requests() {
    const int64_t issued = std::min(control_.issued.load(), requests_.count());
    for (RequestId id = 1; id <= issued; ++id) {
      if (!history_.record(id).has(Flag::started)) unstarted_.push_back(id);
    }
  }

  void buy() {
    const auto thread = instance_.number() + static_cast<size_t>(settings_.instances * seated_++);
    const MysqlThread library_state;
    Buyer buyer(instance_, thread);
    try {
      instance_.strategy().equip(buyer);
      if (++ready_ == threads_) {
        ++control_.instances_ready;
        control_.attention.raise();
      }
      control_.go.wait();
      // Each thread has a first request of its own, or the quickest to wake would take them all.
      for (int64_t id = replacement_ ? next() : static_cast<int64_t>(thread) + 1; id <= requests_.count();
           id = next()) {
        const Nanos arrival = wait_for_arrival(static_cast<RequestId>(id));
        const Nanos waited_for_thread = settings_.rate > 0 ? history_.elapsed() - arrival : 0s;
        if (!serve(buyer, requests_, static_cast<RequestId>(id), arrival)) continue;
        buyer.steps().counters().time_in(Phase::thread) += waited_for_thread;
        control_.answered.fetch_add(1, std::memory_order_relaxed);
      }
      if (++done_ == threads_) {
        control_.instances_done |= uint64_t{1} << instance_.number();
        control_.attention.raise();
        all_done_.raise();
      }
    } catch (const std::exception& error) {
      control_.fail(error);
    }
    // It ends with the process: thousands of threads ending would slow those still racing, and touch more memory.
    Event().wait();
  }

  int64_t next() {
    if (replacement_) {
      if (const size_t index = next_unstarted_++; index < unstarted_.size()) return unstarted_[index];
    }
    const bool out_of_time = settings_.rate == 0 && settings_.duration > 0s && history_.elapsed() >= settings_.duration;
    return out_of_time ? INT64_MAX : control_.issued.fetch_add(1, std::memory_order_relaxed) + 1;
  }

  // In an open loop the request arrives when it is due, whether or not a thread is free by then.
  Nanos wait_for_arrival(RequestId id) {
    if (settings_.rate == 0) return history_.elapsed();
    const Nanos due = history_.record(id).arrived;
    std::this_thread::sleep_until(control_.start + due);
    return due;
  }

  Instance& instance_;
  const Settings& settings_;
  const History& history_;
  Control& control_;
  const Requests& requests_;
  bool replacement_;
  int64_t threads_;
  std::vector<RequestId> unstarted_;
  std::atomic<size_t> next_unstarted_{0};
  std::atomic<int64_t> seated_{0};
  std::atomic<int64_t> ready_{0};
  std::atomic<int64_t> done_{0};
  Event all_done_;
};

}  // namespace

int host_instance(const Shop& shop, const StrategyInfo& strategy, const Requests& requests, const History& history,
                  size_t number, bool replacement) {
  try {
    tune_process(threads_of(shop.settings, number));
    auto instance = std::make_unique<Instance>(shop, strategy, history, number);
    Host host(*instance, requests, replacement);
    host.start(strategy.stack_bytes);
    host.wait_for_buyers();
    history.control().dismissed.wait();
    instance.reset();
    _exit(0);
  } catch (const std::exception& error) {
    history.control().fail(error);
    return 1;
  }
}

}  // namespace stockbench
