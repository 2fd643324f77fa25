#include "session/cell_search.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/interrupt.h"
#include "session/progress.h"
#include "session/search_session.h"

namespace stockbench {
namespace {

constexpr Nanos kTimeForCell = 3s;
constexpr Nanos kTimeForService = 20s;

struct Searched {
  const Workload* workload;
  std::vector<Settings> cases;
  SearchOutcome outcome = SearchOutcome::incomplete;
  std::string why_incomplete = {};
  std::optional<Counterexample> example = {};
};

bool was_violated(const MeasuredCell& measured) {
  return std::ranges::any_of(measured.runs, [](const Run* run) { return run->verdict == Verdict::violated; });
}

void take_outcome(Exploration exploration, Searched& searched) {
  throw_if_interrupted();
  if (exploration.verdict() == Verdict::violated) {
    searched.outcome = SearchOutcome::broke;
    searched.example = std::move(exploration.witness);
  } else if (exploration.cut_short.empty()) {
    searched.outcome = SearchOutcome::held;
  } else {
    searched.why_incomplete = fmt::format(
        "The short search with two buyers found no violation, but is not complete. {} `stockbench explore` shows more, "
        "and has more time.",
        exploration.cut_short);
  }
}

void enter(const Searched& searched, Run& run) {
  const auto add = [&](Finding::Kind kind, const std::string& text) {
    run.evidence.findings.push_back({std::string(name_of(kind)), without_secrets(text)});
  };
  run.search = searched.outcome;
  if (!searched.why_incomplete.empty()) add(Finding::Kind::remark, searched.why_incomplete);
  if (!searched.example) return;
  const bool is_news = run.verdict != Verdict::violated;
  if (is_news) {
    run.verdict = Verdict::unsafe;
    add(Finding::Kind::unsafe,
        "This run found no violation, but the search found an order of two buyers' steps that has one. In that "
        "schedule:");
  }
  for (const Finding& finding : searched.example->schedule.audit.findings) {
    if (finding.kind == Finding::Kind::cause) {
      add(finding.kind, finding.text);
    } else if (is_news) {
      add(Finding::Kind::unsafe, finding.text);
    }
  }
}

void enter(const Searched& searched, const MeasuredCell& measured) {
  // A search that explains nothing must not stand beside a violation as if it cleared the code.
  if (was_violated(measured) && !searched.example) return;
  for (Run* run : measured.runs) enter(searched, *run);
  if (searched.example) measured.runs.front()->evidence.witness = searched.example->witness();
}

}  // namespace

bool is_worth_searching(const MeasuredCell& measured) {
  const Cell& cell = *measured.cell;
  const bool has_concurrency =
      has_rival_buyers(cell.settings) || cell.settings.resend_share > 0 || cell.needs().background;
  if (!has_concurrency || (cell.needs().external && !cell.needs().proxies.any())) return false;
  const auto has_cause = [](const Run* run) {
    return std::ranges::contains(run->evidence.findings, name_of(Finding::Kind::cause), &Evidence::Finding::kind);
  };
  return !was_violated(measured) || std::ranges::none_of(measured.runs, has_cause);
}

void search_cells(const std::vector<MeasuredCell>& cells, const std::function<Servers&()>& connect) {
  StatusLine status;
  std::vector<Searched> done;  // the cells of a sweep often have the same search
  for (const MeasuredCell& measured : cells) {
    const Cell& cell = *measured.cell;
    status.show("searching the orders of two buyers' steps: " + cell.name);
    Searched searched{cell.workload.get(), {}};
    try {
      const SearchPlan plan = plan_search_of_cell(*cell.workload, cell.settings);
      for (const SearchCase& search_case : plan.cases) searched.cases.push_back(search_case.settings);
      const auto same = std::ranges::find_if(done, [&](const Searched& other) {
        return other.workload == searched.workload && other.cases == searched.cases;
      });
      if (same != done.end()) {
        enter(*same, measured);
        continue;
      }
      const SearchOptions options{.timeout = cell.needs().external ? kTimeForService : kTimeForCell,
                                  .most_preemptions = 1};
      take_outcome(run_search(*cell.workload, plan, connect(), options), searched);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      searched.why_incomplete = fmt::format("The search with two buyers could not run: {}", error.what());
    }
    if (!status.visible()) spdlog::info("search of {}: {}", one_line(cell.name), name_of(searched.outcome));
    enter(searched, measured);
    done.push_back(std::move(searched));
  }
}

}  // namespace stockbench
