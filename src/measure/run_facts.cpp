#include "measure/run_facts.h"

namespace stockbench {

double RunFacts::failed_share() const {
  const int64_t unserved = audit.failed() + audit.told(Outcome::unknown);
  return static_cast<double>(unserved) / static_cast<double>(timings.timed_requests);
}

std::optional<int64_t> RunFacts::replayed() const {
  return settings.resend_share > 0 ? std::optional(race.view.replayed) : std::nullopt;
}

std::optional<int64_t> RunFacts::deadlocks(DeadlockCause cause) const {
  return if_seen(Server::mysql, totals().deadlocks_on(cause));
}

double RunFacts::mean_millis_in(Phase phase) const {
  return in_millis(totals().time_in(phase)) / static_cast<double>(timings.timed_requests);
}

std::optional<Nanos> RunFacts::mean_sleep_for(Delay delay) const {
  const Slept& slept = totals().slept_for(delay);
  if (slept.times == 0) return std::nullopt;
  return slept.total / slept.times;
}

std::optional<Nanos> RunFacts::backlog() const {
  if (settings.rate == 0) return std::nullopt;
  // The time that the quickest sale took is no backlog.
  const Nanos quickest_sale = timings.sales ? timings.sales->least : 0s;
  return std::max<Nanos>(longest_backlog(race.view) - quickest_sale, 0s);
}

std::optional<Nanos> RunFacts::sales_stopped() const {
  if (!race.fault_time) return std::nullopt;
  const bool stock_still_wanted = audit.undersold.value_or(1) > 0;
  return longest_stop(race.view, *race.fault_time, stock_still_wanted ? std::optional(timings.length) : std::nullopt);
}

}  // namespace stockbench
