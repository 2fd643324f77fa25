#include "session/search_session.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "explore/external/service_search.h"

namespace stockbench {
namespace {

constexpr Nanos kTimeForFewerBuyers = 2s;

// Empty if the search was a real test.
std::string why_nothing_was_tested(const SearchPlan& plan, const ScheduleCounts& counts) {
  const auto any_case = [&](auto has) {
    return std::ranges::any_of(plan.cases, [&](const SearchCase& one) { return has(one.settings); });
  };
  if (counts.told(Outcome::sold) == 0 && any_case([](const Settings& one) { return one.stock >= one.quantity; })) {
    return "No schedule sold anything.";
  }
  if (counts.told(Outcome::cancelled) == 0 && any_case([](const Settings& one) { return one.cancel_share > 0; })) {
    return "No schedule cancelled an order; raise --requests or --cancel-share.";
  }
  return plan.untested;
}

void drop_needless_buyers(const Workload& workload, Servers& servers, Counterexample& example) {
  while (const std::optional<SearchCase> smaller = with_one_buyer_less(example.search_case)) {
    Exploration found = explore(workload, {*smaller}, servers, {.timeout = kTimeForFewerBuyers});
    if (!found.witness || found.verdict() != example.schedule.audit.verdict) return;
    example = std::move(*found.witness);
  }
}

}  // namespace

ServerOptions for_search(ServerOptions options) {
  options.mysqld.for_search = true;
  options.mysqld.shares_tablespace = !options.needs_table_files;
  options.mysqld.has_only_built_in_tables = !options.needs_whole_schema;
  if (!options.database_is_in_use) return options;
  if (options.service_command.empty() && !options.proxies.any()) {
    throw InputError(
        "explore needs a proxy between the service and its database. Give the command that starts the service after "
        "--, "
        "or put mysql_proxy = 3307 in [service], and let the service connect to that port");
  }
  if (options.service_command.empty()) return options;
  // A command learns its ports from its environment, so it needs no word about proxies in the scenario.
  if (!options.proxies.mysql) options.proxies.mysql = ProxyPorts::kAnyFree;
  const bool has_redis = options.redis ? options.redis->socket.empty() : !options.mysql;
  if (!options.proxies.redis && has_redis) options.proxies.redis = ProxyPorts::kAnyFree;
  return options;
}

Exploration run_search(const Workload& workload, const SearchPlan& plan, Servers& servers,
                       const SearchOptions& options) {
  const bool is_service = workload.needs(plan.cases.front().settings).external;
  Exploration exploration;
  try {
    exploration = (is_service ? explore_service : explore)(workload, plan.cases, servers, options);
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input || !plan.with_stock_of_load) throw;
    return run_search(workload, *plan.with_stock_of_load, servers, options);
  }
  exploration.left_out.insert(exploration.left_out.end(), plan.left_out.begin(), plan.left_out.end());
  if (exploration.verdict() == Verdict::correct)
    exploration.cut_short = why_nothing_was_tested(plan, exploration.counts);
  exploration.cut_short = without_secrets(exploration.cut_short);
  if (!exploration.witness || is_service) return exploration;
  try {
    drop_needless_buyers(workload, servers, *exploration.witness);
    refine(workload, servers, *exploration.witness);
  } catch (const Error& error) {
    // The witness was seen on the real servers, so it stands as it is.
    spdlog::warn("the witness was not simplified or replayed: {}", one_line(without_secrets(error.what())));
  }
  return exploration;
}

}  // namespace stockbench
