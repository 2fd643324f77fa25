#include "session/session.h"

#include "base/text.h"
#include "runner/fault.h"
#include "runner/race.h"
#include "session/against.h"
#include "session/cell_search.h"
#include "session/probe.h"
#include "session/rounds.h"
#include "session/search_session.h"

namespace stockbench {
namespace {

// The search comes after the last timed run. It needs lock tables, which a private server for timing does not have.
void measure_and_search(const Plan& plan, const SessionOptions& options, Saver& saver, Result& result) {
  const ServerOptions fitted = fitted_to(plan.cells_of_both_sides(), options.servers);
  std::optional<Servers> servers(std::in_place, fitted);
  result.environment = describe_environment(*servers, fitted, options.command);
  result.environment.ended_early = true;  // for what is saved on the way
  const CellsOfRuns measured = (options.against ? run_against : run_rounds)(plan, options, *servers, saver, result);
  if (!options.searches) return;

  std::vector<MeasuredCell> cells;
  for (const Cell& cell : measured.cells) cells.push_back({&cell});
  for (size_t run = 0; run < result.runs.size(); ++run)
    cells[measured.cell_of_run[run]].runs.push_back(&result.runs[run]);
  std::erase_if(cells, [](const MeasuredCell& cell) { return cell.runs.empty() || !is_worth_searching(cell); });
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
  result.environment.ended_early = false;
  saver.save();
}

}  // namespace stockbench
