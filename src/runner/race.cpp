#include "runner/race.h"

#include <sys/resource.h>

#include <cmath>

#include "base/text.h"
#include "runner/supervisor.h"
#include "shop/instance.h"
#include "shop/stockroom.h"

namespace stockbench {
namespace {

// Between a quarter and a half of the way through the sales.
void choose_fault_moment(const Settings& settings, const Requests& requests, Control& control) {
  const double share = 0.25 + 0.25 * Random(static_cast<uint64_t>(settings.seed), UINT64_MAX).fraction();
  int64_t sales = std::min(requests.count(), settings.stock * settings.products / (settings.quantity * settings.items));
  if (settings.per_user > 0 && settings.users > 0) sales = std::min(sales, settings.users * settings.per_user);
  control.fault_at_sale = static_cast<int64_t>(share * static_cast<double>(sales));
  // A strategy that fails most of its requests may never make that many sales.
  control.fault_at_answer = static_cast<int64_t>(std::ceil(share * static_cast<double>(requests.count())));
  control.fault_after =
      settings.duration > 0s ? std::chrono::duration_cast<Nanos>(share * settings.duration) : Nanos::max();
}

// Requests that died with their instance, or that the timeout caught.
void settle_unanswered(const Settings& settings, const Race& race, int64_t count, bool finished) {
  const History& history = *race.history;
  for (RequestId id = 1; id <= count; ++id) {
    Record& record = history.record(id);
    if (record.outcome != Outcome::pending) continue;
    const bool killed =
        settings.fault == Fault::kill_instance && race.fault_time && record.has(Flag::started) &&
        (finished || (record.instance == history.control().fault_instance && record.arrived <= *race.fault_time));
    record.answered = std::max(record.arrived, killed ? *race.fault_time : race.length);
    if (!record.has(Flag::started)) continue;
    record.set(killed ? Flag::excused : Flag::unsettled);
    record.outcome = record.has(Flag::commit_sent) ? Outcome::unknown
                     : killed                      ? Outcome::failed_connection
                                                   : Outcome::failed_other;
  }
}

}  // namespace

Race run_race(const Settings& settings, const StrategyInfo& strategy, std::shared_ptr<const Service> service,
              Servers& servers, const OnProgress& on_progress) {
  Shop shop = make_shop(settings, std::move(service), servers);
  const std::unique_ptr<Stockroom> stockroom = Stockroom::open(strategy, shop, servers);
  // A restarted Redis comes back from its last snapshot, as one in production does.
  if (settings.fault == Fault::restart_redis) servers.redis().admin().run({"SAVE"});

  const Requests requests(settings);
  Race race;
  race.shop = shop;
  race.history = std::make_unique<History>(settings, requests.count());
  const History& history = *race.history;
  history.control().issued = settings.threads;
  choose_fault_moment(settings, requests, history.control());
  Arrivals arrivals(settings);
  for (RequestId id = 1; settings.rate > 0 && id <= requests.count(); ++id)
    history.record(id).arrived = arrivals.next();

  const auto deadlocks_before = servers.mysql().deadlock_count();
  Supervisor supervisor(shop, strategy, requests, history, servers);
  const bool finished = supervisor.run(race, on_progress);
  supervisor.end_instances();

  const bool open_ended = settings.duration > 0s && settings.rate == 0;
  const int64_t count = open_ended ? std::min(history.control().issued.load(), requests.count()) : requests.count();
  settle_unanswered(settings, race, count, finished);
  race.view = history.view(count, !finished);
  race.view.fault_struck = race.fault_time.has_value();
  race.state = stockroom->read_back(count);
  race.view.interference = history.control().doubt.text();
  if (race.view.interference.empty() && strategy.needs_redis) race.view.interference = servers.interference();

  const auto deadlocks_after = servers.mysql().deadlock_count();
  if (deadlocks_before && deadlocks_after && settings.fault != Fault::restart_mysql) {
    race.server_deadlocks = *deadlocks_after - *deadlocks_before;
  }
  if (race.view.totals.all_deadlocks() > 0) race.innodb_status = servers.mysql().innodb_status();
  return race;
}

int64_t connections_needed(const Settings& settings, const StrategyInfo& strategy) {
  int64_t connections = 0;
  for (size_t instance = 0; instance < static_cast<size_t>(settings.instances); ++instance) {
    const PoolSizes sizes = PoolSizes::of(settings, strategy, instance);
    connections += sizes.mysql + sizes.locks;
  }
  return connections;
}

void require_open_files(const Settings& settings, const StrategyInfo& strategy, int64_t service_urls) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  // A libcurl handle holds a wake-up pair besides its connection.
  const int64_t sockets = strategy.needs_service
                              ? 3 * threads_of(settings, 0) * service_urls
                              : connections_needed(settings, strategy) + PoolSizes::of(settings, strategy, 0).redis;
  if (static_cast<rlim_t>(sockets) + 32 <= files.rlim_max) return;
  throw EnvironmentError("the run needs about {} open files, but the limit is {}; raise `ulimit -Hn`, or lower --{}",
                         with_commas(sockets + 32), files.rlim_max, strategy.needs_service ? "threads" : "pool");
}

}  // namespace stockbench
