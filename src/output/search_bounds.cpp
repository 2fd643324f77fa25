#include "output/search_bounds.h"

#include <algorithm>

#include "explore/job_rounds.h"
#include "explore/loop_detector.h"
#include "explore/schedule_tree.h"

namespace stockbench {
namespace {

std::string time_bound(const Exploration& exploration) {
  const Settings& settings = exploration.cases.front().settings;
  if (settings.lease == kWatchdogLease) return "No lease expires, because the watchdog is assumed to renew it in time.";
  if (!exploration.behaviour.uses_clock) return "";
  if (settings.max_pause == 0s)
    return "No buyer is paused, because max-pause is 0. Time passes only while buyers sleep or wait.";
  return fmt::format(
      "A schedule has at most one pause, of up to {} (max-pause). A sale that is lost in such a schedule does not "
      "count as undersold.",
      duration_text(settings.max_pause));
}

void add_bounds_in_process(const Exploration& exploration, std::vector<std::string>& bounds) {
  const Settings& settings = exploration.cases.front().settings;
  bounds.push_back(time_bound(exploration));
  if (exploration.needs.background) {
    bounds.push_back(
        fmt::format("background() races with the buyers in its first {}. It is then called alone while they "
                    "wait, and until the data has settled.",
                    counted(JobRounds::racing_rounds(exploration.behaviour), "call")));
  }
  if (exploration.needs.connections_per_buyer > 1 && settings.pool > settings.threads_of(0)) {
    bounds.push_back(fmt::format(
        "The pool has more connections than there are buyers. --pool={} shows whether it can run out of connections.",
        settings.threads_of(0)));
  }
  if (settings.max_retries != 0)
    bounds.emplace_back("A schedule has at most one retry. A request that needed another does not count as undersold.");
  if (exploration.ran_loop_alone) {
    bounds.push_back(
        fmt::format("After {} rounds, a loop that sleeps or repeats one step goes on with no other buyer in between. "
                    "After {} more steps it is assumed to wait for another buyer.",
                    LoopDetector::kRoundsAsMoves, with_commas(LoopDetector::kLongSpin)));
  }
  bounds.emplace_back("Not tested: a crash, and InnoDB's purge of deleted rows.");
  bounds.emplace_back(
      "Not tested: a lock wait that times out while another buyer can continue. Only GET_LOCK and BLPOP can time out, "
      "during a pause.");
  if (exploration.draws.any()) {
    bounds.push_back(fmt::format(
        "The script draws random numbers. All its schedules were searched with one seed, and some with {} more.",
        exploration.further_seeds));
  }
}

void add_bounds_of_service(const Exploration& exploration, std::vector<std::string>& bounds) {
  if (exploration.preemption_bound && !exploration.witness) {
    bounds.push_back(fmt::format(
        "A schedule has at most {}, which is a switch away from a buyer that could go on. If it switches only between "
        "whole requests, it has up to {}. --preemptions and --timeout let the search go further.",
        counted(*exploration.preemption_bound, "preemption"), *exploration.preemption_bound + kFreeRequestSwitches));
  }
  bounds.emplace_back(
      "The service has its own clock, which the search cannot move. So no lease, hold or cache was made to expire, and "
      "nothing crashes.");
  if (!exploration.witness) {
    bounds.emplace_back(
        "A buyer is held only at a request or a statement. A race in the service's memory between two of those shows "
        "only "
        "by chance, and `stockbench run` gives it more chances.");
  }
  if (exploration.needs.background) bounds.emplace_back("background() races with the buyers in its first call.");
}

}  // namespace

std::vector<std::string> bounds_of(const Exploration& exploration) {
  const SearchCase& first = exploration.cases.front();
  const Settings& settings = first.settings;
  std::vector<std::string> cases;
  for (const SearchCase& one : exploration.cases) {
    if (!std::ranges::contains(cases, one.conditions)) cases.push_back(one.conditions);
  }
  const bool is_service = exploration.needs.external;
  std::vector<std::string> bounds = {
      fmt::format("{} making {}{}.", counted(settings.threads, "buyer"),
                  counted(settings.requests - first.serial_requests, is_service ? "purchase" : "request"),
                  is_service ? "" : " on " + counted(settings.instances, "instance")),
      fmt::format("{}: {}.", counted(std::ssize(exploration.cases), "case"), fmt::join(cases, "; "))};
  if (std::ranges::any_of(exploration.cases, [](const SearchCase& one) { return !one.judges_lost_sales; })) {
    bounds.emplace_back(
        "Where both buyers are one user, the code may refuse the second sale. That does not count as undersold.");
  }
  is_service ? add_bounds_of_service(exploration, bounds) : add_bounds_in_process(exploration, bounds);
  bounds.push_back(
      fmt::format("Anything that depends on the seed or on a request's id was tried with seed {} and the first ids.",
                  settings.seed));
  bounds.insert(bounds.end(), exploration.left_out.begin(), exploration.left_out.end());
  std::erase(bounds, "");
  return bounds;
}

}  // namespace stockbench
