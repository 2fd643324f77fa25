#include "session/rounds.h"

#include <numeric>

#include "model/requests.h"
#include "session/capacity_search.h"
#include "session/probe.h"
#include "session/progress.h"
#include "session/run_cell.h"

namespace stockbench {
namespace {

// One buyer, so that it can leave no deadlock in the server's counters.
void warm_up_servers(const Plan& plan, Servers& servers, Progress& progress) {
  std::set<std::string> warmed;
  for (const Cell& cell : plan.cells) {
    if (!warmed.insert(cell.workload->name()).second) continue;
    Settings settings = cell.settings;
    settings.threads = settings.instances = 1;
    settings.requests = std::min<int64_t>(Requests(settings).count(), 200);
    // A service may know only the users that the scenario names.
    settings.users = settings.users == 0 ? settings.requests : std::min(settings.users, settings.requests);
    if (!cell.needs().runs_user_code())
      settings.stock = std::min(settings.stock, settings.requests * settings.quantity);
    settings.rate = 0;
    settings.duration = settings.ramp = settings.work = settings.stall = 0s;
    settings.rtt = settings.redis_rtt = settings.commit_delay = 0s;
    // What a service has not finished by the end of the warm-up would reach the next run's data.
    if (!cell.needs().external) {
      settings.settle = 0s;
      settings.timeout = std::min<Nanos>(settings.timeout, 5s);
    }
    settings.fault = FaultId::none;
    run_race(*cell.workload, settings, servers, [&](double) { progress.show("warming up", 0); });
  }
}

std::vector<size_t> order_of_round(const Plan& plan, int64_t round) {
  std::vector<size_t> order(plan.cells.size());
  std::ranges::iota(order, 0);
  Random random(static_cast<uint64_t>(plan.cells.front().settings.seed), static_cast<uint64_t>(round) << 32);
  for (size_t left = order.size(); round > 1 && left > 1; --left) {
    std::swap(order[left - 1], order[static_cast<size_t>(random.below(static_cast<int64_t>(left)))]);
  }
  return order;
}

class Rounds {
 public:
  Rounds(const Plan& plan, const SessionOptions& options, Servers& servers, Saver& saver, Result& result)
      : plan_(plan), options_(options), servers_(servers), saver_(saver), result_(result), measured_{plan.cells} {}

  CellsOfRuns run() {
    run_given_loads();
    for (size_t index = 0; index < plan_.cells.size(); ++index) {
      if (plan_.cells[index].searches_capacity()) search_capacity(index);
    }
    return std::move(measured_);
  }

 private:
  void run_given_loads() {
    const int64_t runs = std::ranges::count_if(plan_.cells, std::not_fn(&Cell::searches_capacity)) * plan_.repeat;
    if (runs == 0) return;
    const bool may_write = !std::ranges::all_of(plan_.cells, [](const Cell& cell) { return cell.needs().external; });
    Progress progress(runs);
    if (runs > 1) warm_up_servers(plan_, servers_, progress);

    for (int64_t round = 1; round <= plan_.repeat; ++round) {
      if (plan_.repeat > 1) result_.environment.probes.push_back(probe_machine(servers_, may_write));
      for (const size_t index : order_of_round(plan_, round)) {
        const Cell& cell = plan_.cells[index];
        if (cell.searches_capacity()) continue;
        keep(index, run_cell(cell, servers_, result_.environment,
                             {.repeat = round,
                              .shows_steps = options_.show_sql && round == 1,
                              .on_progress = [&](double share) { progress.show(cell.name, share); }}));
        progress.finish_run(cell.name, name_of(result_.runs.back().verdict));
      }
    }
  }

  void search_capacity(size_t index) {
    bool shows_steps = options_.show_sql;
    const auto measure = [&](const Cell& cell, int64_t repeat) {
      return run_cell(cell, servers_, result_.environment,
                      {.repeat = repeat, .shows_steps = std::exchange(shows_steps, false)});
    };
    std::map<double, size_t> cell_of_rate;
    const auto keep_trial = [&](const Cell& cell, Run run) {
      const auto [entry, is_new] = cell_of_rate.emplace(cell.settings.rate, measured_.cells.size());
      if (is_new) measured_.cells.push_back(cell);
      keep(entry->second, std::move(run));
    };
    CapacitySearch{plan_.cells[index], static_cast<int64_t>(index) + 1, plan_.repeat, measure, keep_trial}.run();
  }

  void keep(size_t cell, Run run) {
    result_.runs.push_back(std::move(run));
    measured_.cell_of_run.push_back(cell);
    saver_.save_if_cheap();
  }

  const Plan& plan_;
  const SessionOptions& options_;
  Servers& servers_;
  Saver& saver_;
  Result& result_;
  CellsOfRuns measured_;
};

}  // namespace

CellsOfRuns run_rounds(const Plan& plan, const SessionOptions& options, Servers& servers, Saver& saver,
                       Result& result) {
  return Rounds(plan, options, servers, saver, result).run();
}

}  // namespace stockbench
