#include "runner/instance_process.h"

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
#include "runner/background.h"
#include "runner/resender.h"
#include "runner/serve.h"

namespace stockbench {
namespace {

constexpr Nanos kTimeToStopJob = 1s;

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
      "the system refused another thread after {} ({}). Each counts against `ulimit -u` ({}), `ulimit -v` and a "
      "container's pids.max, and twice against `sysctl vm.max_map_count` ({}); raise the limit that was reached, or "
      "lower --threads",
      with_commas(started), std::strerror(error), static_cast<int64_t>(processes.rlim_cur), maps);
}

void sleep_until_process_ends() { Event().wait(); }

// An instance's buyer threads, and which request each serves next.
class BuyerThreads {
 public:
  BuyerThreads(Instance& instance, const Requests& requests, InstanceStart start)
      : instance_(instance),
        settings_(instance.settings()),
        history_(instance.history()),
        control_(*history_.control),
        requests_(requests),
        is_replacement_(start == InstanceStart::as_replacement),
        count_(settings_.threads_of(instance.number())) {
    if (is_replacement_) list_unstarted_requests();
  }

  void start() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, instance_.run().needs.stack_bytes);
    const auto body = [](void* threads) -> void* {
      static_cast<BuyerThreads*>(threads)->run_thread();
      return nullptr;
    };
    for (int64_t started = 0; started < count_; ++started) {
      pthread_t thread{};
      const int error = pthread_create(&thread, &attributes, body, this);
      if (error == 0) continue;
      // Threads that have started use this object, so there is no unwinding from here. The parent ends the process.
      history_.messages->fail(too_many_threads(started, error));
      sleep_until_process_ends();
    }
    pthread_attr_destroy(&attributes);
  }

  void wait_until_done() { all_done_.wait(); }

 private:
  // The killed instance's idle threads had taken requests that were not due yet. A living thread may be waiting for
  // one of these too; the first to start it serves it.
  void list_unstarted_requests() {
    const int64_t issued = std::min(control_.issued.load(), requests_.count());
    for (RequestId id = 1; id <= issued; ++id) {
      if (!history_.requests[id].has(Flag::started)) unstarted_.push_back(id);
    }
  }

  void run_thread() {
    const int64_t place = started_.fetch_add(1);
    const auto thread = instance_.number() + static_cast<size_t>(settings_.instances * place);
    std::optional<Resender> resender;  // outside the `try`, so that an error is reported before this waits
    try {
      RequestServer server(instance_, thread, requests_);
      if (settings_.resend_share > 0) resender.emplace(instance_, thread, requests_);
      report_ready();
      control_.go.wait();
      // Each thread has a first request of its own, or the quickest to wake would take them all.
      int64_t id = is_replacement_ ? next_id() : static_cast<int64_t>(thread) + 1;
      for (; id <= requests_.count(); id = next_id())
        serve_when_due(server, static_cast<RequestId>(id), resender ? &*resender : nullptr);
      report_done();
      // Thousands of threads ending would slow those that are still racing, and touch more memory.
      sleep_until_process_ends();
    } catch (const std::exception& error) {
      history_.messages->fail(error);
    }
  }

  // Past the last request if there is none.
  int64_t next_id() {
    if (is_replacement_) {
      const size_t index = next_unstarted_.fetch_add(1);
      if (index < unstarted_.size()) return unstarted_[index];
    }
    const bool time_is_over = settings_.is_open_ended() && history_.elapsed() >= settings_.duration;
    return time_is_over ? INT64_MAX : control_.issued.fetch_add(1, std::memory_order_relaxed) + 1;
  }

  // In an open loop the request arrives when it is due, whether or not a thread is free by then. Timing it from the
  // moment a thread takes it would hide the backlog (coordinated omission).
  void serve_when_due(RequestServer& server, RequestId id, Resender* resender) {
    const bool is_open_loop = settings_.rate > 0;
    const Nanos arrival = is_open_loop ? history_.requests[id].arrived : history_.elapsed();
    Nanos waited_for_thread{0};
    if (is_open_loop) {
      std::this_thread::sleep_until(control_.start + arrival);
      waited_for_thread = history_.elapsed() - arrival;
    }
    if (!server.serve(id, arrival, resender)) return;
    server.counters().time_in(Phase::thread) += waited_for_thread;
    control_.answered.fetch_add(1, std::memory_order_relaxed);
  }

  void report_ready() {
    const bool is_last = ready_.fetch_add(1) + 1 == count_;
    if (!is_last) return;
    ++control_.instances_ready;
    control_.attention.raise();
  }

  void report_done() {
    const bool is_last = done_.fetch_add(1) + 1 == count_;
    if (!is_last) return;
    control_.instances_done |= uint64_t{1} << instance_.number();
    control_.attention.raise();
    all_done_.raise();
  }

  Instance& instance_;
  const Settings& settings_;
  History& history_;
  RunControl& control_;
  const Requests& requests_;
  bool is_replacement_;
  int64_t count_;
  std::vector<RequestId> unstarted_;
  std::atomic<size_t> next_unstarted_{0};
  std::atomic<int64_t> started_{0};
  std::atomic<int64_t> ready_{0};
  std::atomic<int64_t> done_{0};
  Event all_done_;
};

// `stopped` is raised when the job no longer uses the instance.
void start_background_job(Instance& instance, Event& stopped) {
  std::thread([&instance, &stopped] {
    try {
      BackgroundRunner runner(instance);
      instance.history().control->go.wait();
      runner.run();
    } catch (const std::exception& error) {
      instance.history().messages->fail(error);
    }
    stopped.raise();
  }).detach();
}

}  // namespace

int run_instance_process(const PreparedRun& run, const Requests& requests, History& history, size_t number,
                         InstanceStart start) {
  try {
    tune_process(run.context().settings.threads_of(number));
    history.control->scheduling_policy = sched_getscheduler(0);
    auto instance = std::make_unique<Instance>(run, history, number);
    BuyerThreads threads(*instance, requests, start);
    Event job_stopped;
    if (run.context().needs.background) start_background_job(*instance, job_stopped);
    threads.start();
    threads.wait_until_done();
    history.control->dismissed.wait();
    // A job can be inside a command that blocks, such as BLPOP.
    const bool is_in_use = run.context().needs.background && !job_stopped.wait(Clock::now() + kTimeToStopJob);
    if (!is_in_use) instance.reset();  // closes the connections
    _exit(0);                          // the threads are still there, asleep
  } catch (const std::exception& error) {
    history.messages->fail(error);
    return 1;
  }
}

}  // namespace stockbench
