#include "runner/supervisor.h"

#include <bit>
#include <csignal>

#include "base/interrupt.h"
#include "runner/host.h"

namespace stockbench {
namespace {

// 1.5 times the lease, so that it surely expires.
Nanos pause_length(const Settings& settings, const StrategyInfo& strategy) {
  const bool leased = strategy.settings.includes(setting_named("lease")) && settings.lease != kNoLease;
  if (!leased) return 1s;
  return (settings.lease == kWatchdogLease ? settings.watchdog_timeout : settings.lease) * 3 / 2 + 200ms;
}

}  // namespace

Supervisor::Supervisor(const Shop& shop, const StrategyInfo& strategy, const Requests& requests, const History& history,
                       Servers& servers)
    : shop_(shop),
      settings_(shop.settings),
      strategy_(strategy),
      requests_(requests),
      history_(history),
      control_(history.control()),
      servers_(servers),
      instances_(static_cast<size_t>(settings_.instances)),
      next_health_check_(Clock::now() + 1s) {}

Supervisor::~Supervisor() {
  if (instances_.empty()) return;
  instances_.clear();
  // A session that is still waiting for a lock would keep the tables from being dropped.
  succeeds([&] { servers_.mysql().kill_sessions(); });
}

void Supervisor::start_instance(size_t number, bool replacement) {
  instances_[number] = std::make_unique<Child>(
      [&] { return host_instance(shop_, strategy_, requests_, history_, number, replacement); });
}

void Supervisor::watch_briefly() {
  if (control_.attention.wait(Clock::now() + 50ms)) control_.attention.lower();
  throw_if_interrupted();
  const auto dead =
      std::ranges::find_if(instances_, [](const auto& instance) { return instance->status().has_value(); });
  if (control_.fatal.present()) throw Error(control_.fatal.status(), control_.fatal.text());
  if (dead != instances_.end()) {
    const int status = (*dead)->status().value_or(0);
    throw EnvironmentError("instance {} ended with status {}{}", dead - instances_.begin() + 1, status,
                           status == 128 + SIGKILL ? "; the machine may be out of memory" : "");
  }
  if (Clock::now() < next_health_check_) return;
  servers_.check_health();
  next_health_check_ = Clock::now() + 1s;
}

void Supervisor::end_fault() {
  control_.fault_end = Clock::now();
  control_.fault_struck.raise();
}

Nanos Supervisor::strike() {
  const size_t victim = control_.fault_instance;
  Nanos moment = history_.elapsed();
  switch (settings_.fault) {
    case Fault::kill_instance:
      cpu_of_the_killed_ = instances_[victim]->cpu_time();
      instances_[victim]->kill();
      moment = history_.elapsed();  // its other threads went on selling until now
      start_instance(victim, true);
      break;
    case Fault::pause_instance:
      instances_[victim]->signal(SIGSTOP);
      resume_at_ = Clock::now() + pause_length(settings_, strategy_);
      return moment;
    case Fault::drop_connections:
      servers_.mysql().kill_sessions();
      break;
    case Fault::restart_redis:
      servers_.restart_redis();
      break;
    case Fault::restart_mysql:
      servers_.restart_mysql();
      break;
    case Fault::none:
      break;
  }
  end_fault();
  return moment;
}

bool Supervisor::all_done() const { return std::popcount(control_.instances_done.load()) == settings_.instances; }

double Supervisor::share_done() const {
  if (settings_.duration > 0s && settings_.rate == 0)
    return in_seconds(history_.elapsed()) / in_seconds(settings_.duration);
  return static_cast<double>(control_.answered) / static_cast<double>(requests_.count());
}

Nanos Supervisor::cpu_time() {
  Nanos total = cpu_of_the_killed_;
  for (const auto& instance : instances_) total += instance->cpu_time();
  return total;
}

bool Supervisor::run(Race& race, const OnProgress& on_progress) {
  for (size_t number = 0; number < instances_.size(); ++number) start_instance(number, false);
  while (control_.instances_ready < settings_.instances) watch_briefly();

  const Nanos cpu_before = cpu_time();
  control_.start = Clock::now();
  control_.go.raise();
  while (!all_done() && history_.elapsed() < settings_.timeout) {
    if (control_.fault_due.raised() && !race.fault_time) race.fault_time = strike();
    if (Clock::now() >= resume_at_ && !control_.fault_struck.raised()) {
      instances_[control_.fault_instance]->signal(SIGCONT);
      end_fault();
    }
    if (on_progress) on_progress(std::min(share_done(), 1.0));
    watch_briefly();
  }
  race.client_cpu = cpu_time() - cpu_before;
  const bool finished = all_done();
  if (!finished) instances_.clear();
  race.length = history_.elapsed();
  return finished;
}

void Supervisor::end_instances() {
  control_.dismissed.raise();
  // Closing its connections in good order keeps "aborted connection" out of the server's log.
  for (const Time deadline = Clock::now() + 10s; const auto& instance : instances_) {
    while (!instance->status() && Clock::now() < deadline) pause_unless_interrupted(500us);
    if (instance->status().value_or(0) != 0)
      throw EnvironmentError("an instance ended with status {}", instance->wait());
  }
  instances_.clear();
  if (control_.fatal.present()) throw Error(control_.fatal.status(), control_.fatal.text());
  servers_.check_health();
  servers_.mysql().end_sessions();
}

}  // namespace stockbench
