#include "session/session.h"

#include <numeric>

#include "base/text.h"
#include "measure/measure.h"
#include "model/requests.h"
#include "runner/fault.h"
#include "runner/race.h"
#include "session/against.h"
#include "session/cell_search.h"
#include "session/probe.h"
#include "session/progress.h"
#include "session/saver.h"
#include "session/search_session.h"
#include "session/show_steps.h"

namespace stockbench {
namespace {

// One buyer, so that it can leave no deadlock in the server's counters.
void warm_up(const Plan& plan, Servers& servers, Progress& progress) {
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
    settings.duration = settings.rtt = settings.work = settings.stall = 0s;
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

// Returns the index of each run's cell.
std::vector<size_t> run_rounds(const Plan& plan, const SessionOptions& options, Servers& servers, Saver& saver,
                               Result& result) {
  std::vector<size_t> cell_of_run;
  const bool may_write = !std::ranges::all_of(plan.cells, [](const Cell& cell) { return cell.needs().external; });
  Progress progress(std::ssize(plan.cells) * plan.repeat);
  if (plan.cells.size() * static_cast<size_t>(plan.repeat) > 1) warm_up(plan, servers, progress);

  for (int64_t round = 1; round <= plan.repeat; ++round) {
    if (plan.repeat > 1) result.environment.probes.push_back(probe_machine(servers, may_write));
    for (const size_t index : order_of_round(plan, round)) {
      const Cell& cell = plan.cells[index];
      const Race race =
          run_race(*cell.workload, cell.settings, servers, [&](double share) { progress.show(cell.name, share); });
      result.runs.push_back(measure_run(cell, round, race));
      cell_of_run.push_back(index);
      result.environment.scheduling_policy = scheduling_policy_name(race.history->control->scheduling_policy);
      if (options.show_sql && round == 1) {
        progress.clear();
        show_steps(cell, race);
      }
      saver.save_if_cheap();
      progress.finish_run(cell.name, name_of(result.runs.back().verdict));
    }
  }
  return cell_of_run;
}

// The search comes after the last timed run. It needs lock tables, which a private server for timing does not have.
void measure_and_search(const Plan& plan, const SessionOptions& options, Saver& saver, Result& result) {
  const ServerOptions fitted = fitted_to(plan.cells_of_both_sides(), options.servers);
  std::optional<Servers> servers(std::in_place, fitted);
  result.environment = describe_environment(*servers, fitted, options.command);
  const std::vector<size_t> cell_of_run =
      (options.against ? run_against : run_rounds)(plan, options, *servers, saver, result);
  if (!options.searches) return;

  std::vector<MeasuredCell> cells;
  for (const Cell& cell : plan.cells) cells.push_back({&cell});
  for (size_t run = 0; run < result.runs.size(); ++run) cells[cell_of_run[run]].runs.push_back(&result.runs[run]);
  std::erase_if(cells, std::not_fn(is_worth_searching));
  // A service can take long to start, and its search can do without them.
  if (servers->mysql_is_private() && !fitted.database_is_in_use) servers.reset();
  search_cells(cells, [&]() -> Servers& { return servers ? *servers : servers.emplace(for_search(fitted)); });
}

void fit_to_service(const Cell& cell, ServerOptions& options) {
  const bool has_schema = cell.needs().whole_schema;
  if (options.service_command.empty() && has_schema) {
    throw InputError(
        "for a service, schema needs the command that starts it, as in: stockbench run --scenario=shop.toml -- npm "
        "start");
  }
  if (options.service_command.empty() && !options.mysql) {
    throw InputError(
        "the {} strategy needs --mysql or STOCKBENCH_MYSQL: the database that the service uses. Or give the command "
        "that starts it, after --",
        cell.workload->name());
  }
  const ProxyPorts ports = cell.needs().proxies;
  if (options.service_command.empty() && (ports.mysql == ProxyPorts::kAnyFree || ports.redis == ProxyPorts::kAnyFree))
    throw InputError(R"(a proxy on the port "auto" needs the command that starts the service; or give it a number)");
  if (ports.mysql) options.proxies.mysql = ports.mysql;
  if (ports.redis) options.proxies.redis = ports.redis;
  options.service_uses_own_schema |= has_schema || !options.mysql;
  options.needs_whole_schema |= options.service_uses_own_schema;
}

}  // namespace

ServerOptions fitted_to(const std::vector<Cell>& cells, ServerOptions options) {
  if (options.mysql && (!options.mysqld.program.empty() || !options.mysqld.options.empty())) {
    throw InputError(
        "--mysqld and --mysqld-option are for a private server, but --mysql or STOCKBENCH_MYSQL names yours");
  }
  for (const Cell& cell : cells) {
    const FaultInfo* fault = fault_of(cell.settings);
    const auto restarts = [&](Server server) { return fault != nullptr && fault->restarts == server; };
    if ((restarts(Server::mysql) && options.mysql) || (restarts(Server::redis) && options.redis)) {
      throw InputError("the fault {} is only for a server that stockbench started, never for yours", fault->name);
    }
    const Needs needs = cell.needs();
    if (needs.external) fit_to_service(cell, options);
    require_open_files(cell.settings, needs);
    options.needs_redis |= needs.redis || restarts(Server::redis);
    options.needs_whole_schema |= needs.whole_schema;
    options.needs_table_files |= needs.table_files;
    options.database_is_in_use |= needs.external;
    options.mysqld.connections = std::max(options.mysqld.connections, connections_needed(cell.settings, needs));
  }
  if (!options.service_command.empty() && !options.database_is_in_use)
    throw InputError("a command after -- starts a service, so the scenario needs a [service] table");
  return options;
}

void run_plan(const Plan& plan, const SessionOptions& options, Result& result) {
  Saver saver(result, options.save);
  try {
    measure_and_search(plan, options, saver, result);
  } catch (const std::exception&) {
    succeeds([&] { saver.save(); });
    throw;
  }
  saver.save();
}

}  // namespace stockbench
