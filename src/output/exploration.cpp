#include "output/exploration.h"

#include <algorithm>

#include "output/junit_suite.h"
#include "output/search_bounds.h"
#include "output/witness.h"
#include "output/writers.h"
#include "results/answer.h"
#include "results/witness_json.h"

namespace stockbench {
namespace {

constexpr size_t kMostEventsUnjudged = 40;

// Empty if there is none, or something broke all the same.
std::string hold_past_max_pause(const Exploration& exploration) {
  const Nanos max_pause = exploration.cases.front().settings.max_pause;
  if (exploration.witness || exploration.behaviour.longest_hold <= max_pause) return "";
  return fmt::format(
      "Its SQL has an INTERVAL that is longer than any pause, because max-pause is {}. If that is a hold, its end "
      "during a purchase was not tested; raise --max-pause, or shorten the hold.",
      duration_text(max_pause));
}

std::string tally_of(const Exploration& exploration) {
  const ScheduleCounts& counts = exploration.counts;
  const std::string schedules = counted(counts.schedules, "schedule");
  if (exploration.is_replay)
    return exploration.witness ? "the saved schedule broke again" : "only the saved schedule was run";
  if (exploration.stopped_at_violation)
    return fmt::format("the search stopped at the first violation, after {}", schedules);
  if (exploration.witness) return fmt::format("{} of {} broke", with_commas(counts.broken), schedules);
  if (counts.schedules == 0) return "no schedule was finished";
  if (!exploration.cut_short.empty()) return fmt::format("the first {} held", schedules);
  if (!exploration.preemption_bound) return fmt::format("all {} held", schedules);
  return fmt::format("{} held, among them all that have at most {}", schedules,
                     counted(*exploration.preemption_bound, "preemption"));
}

void add_schedule(const std::string& title, const Witness& witness, Document& page) {
  page.paragraph({fmt::format("{}, with {}:", title, witness.conditions)});
  page.witness(witness);
}

void add_with_findings(const std::string& title, const Counterexample& example, Document& page) {
  add_schedule(title, example.witness(), page);
  std::vector<std::string> sentences;
  for (const Finding& finding : example.schedule.audit.findings) sentences.push_back(without_secrets(finding.text));
  if (example.replays > 0)
    sentences.push_back(
        fmt::format("It happened again in {} of {}.", example.recurrences, counted(example.replays, "replay")));
  page.paragraph(sentences);
}

void add_unjudged(const Counterexample& example, Document& page) {
  Witness witness = example.witness();
  const bool is_long = witness.events.size() > kMostEventsUnjudged;
  if (is_long) witness.events.erase(witness.events.begin(), witness.events.end() - kMostEventsUnjudged);
  add_schedule(is_long ? "The end of that schedule" : "That schedule", witness, page);
}

std::string headline_of(const ExploredCase& explored, const Environment& environment) {
  const Exploration& exploration = explored.exploration;
  const int64_t deadlocks = exploration.counts.deadlocks;
  const std::string name = name_of_case(explored.label, InSentence::first_word);
  return fmt::format("{} on {} is {}: {}{}.", name, environment.server_and_version(), name_of(exploration.verdict()),
                     tally_of(exploration),
                     deadlocks > 0 ? fmt::format("; {} had a deadlock", with_commas(deadlocks)) : "");
}

Json steps_of(const std::optional<Counterexample>& example) {
  return example ? events_json(example->schedule.events) : Json::array();
}

}  // namespace

ExitStatus ExploredCase::status() const {
  if (exploration.witness) return broke_as_expected() ? ExitStatus::ok : ExitStatus::finding;
  return exploration.cut_short.empty() ? ExitStatus::ok : ExitStatus::cannot_judge;
}

Headline ExploredCase::headline(const Environment& environment) const {
  Headline::Kind kind = exploration.witness ? Headline::Kind::warning : Headline::Kind::success;
  if (status() != ExitStatus::ok)
    kind = status() == ExitStatus::finding ? Headline::Kind::failure : Headline::Kind::doubt;
  return {kind, headline_of(*this, environment)};
}

std::string exploration_text(const ExploredCase& explored, const Environment& environment, Markup markup) {
  Page page(markup);
  page.line(headline_of(explored, environment));
  add_exploration(explored, page);
  return page.text();
}

void add_exploration(const ExploredCase& explored, Document& page) {
  const Exploration& exploration = explored.exploration;
  if (!exploration.cut_short.empty() && !exploration.stopped_at_violation)
    page.line((exploration.is_replay ? "" : "The search is not complete. ") + exploration.cut_short);
  for (const std::string& sentence : exploration.not_audited) page.line(sentence);
  if (const std::string sentence = hold_past_max_pause(exploration); !sentence.empty()) page.line(sentence);
  if (explored.broke_as_expected()) {
    page.line("The scenario expects this verdict, so it does not change the exit status.");
  } else if (!explored.expect.empty()) {
    page.line(fmt::format("The scenario expects {}.", joined_names(explored.expect, " or ")));
  }
  if (exploration.witness) {
    add_with_findings("A schedule that breaks", *exploration.witness, page);
  } else if (exploration.unjudged) {
    add_unjudged(*exploration.unjudged, page);
  }
  const bool deadlock_was_shown = exploration.witness && exploration.witness->schedule.deadlocks > 0;
  if (exploration.deadlock_witness && !deadlock_was_shown)
    add_with_findings("A schedule with a deadlock", *exploration.deadlock_witness, page);
  if (!exploration.is_replay) page.list("Bounds of this search", bounds_of(exploration));
}

std::string exploration_junit(const std::vector<ExploredCase>& cases, const Environment& environment) {
  JunitSuite suite("explore");
  for (const ExploredCase& one : cases) {
    suite.add(one.label, in_seconds(one.time), one.status(), {headline_of(one, environment)},
              split(trimmed(exploration_text(one, environment, Markup::plain)), '\n'));
  }
  return junit_document(suite.xml());
}

Grid explored_grid(const std::vector<ExploredCase>& cases) {
  Grid grid{{"case", "verdict", "expected", "schedules"}, 3};
  for (const ExploredCase& one : cases) {
    const Verdict verdict = one.exploration.verdict();
    grid.rows.push_back({{one.label},
                         {std::string(name_of(verdict)), tone_of(verdict)},
                         {one.expect.empty() ? "correct" : joined_names(one.expect, " or ")},
                         {with_commas(one.exploration.counts.schedules)}});
  }
  return grid;
}

Json exploration_json(const Exploration& exploration, const Environment& environment) {
  const std::optional<Counterexample>& witness = exploration.witness;
  Json findings = Json::array();
  if (witness) {
    for (const Finding& finding : witness->schedule.audit.findings)
      findings.push_back({{"kind", name_of(finding.kind)}, {"text", without_secrets(finding.text)}});
  }
  for (const std::string& sentence : exploration.not_audited)
    findings.push_back({{"kind", name_of(Finding::Kind::not_audited)}, {"text", sentence}});
  if (const std::string sentence = hold_past_max_pause(exploration); !sentence.empty())
    findings.push_back({{"kind", name_of(Finding::Kind::remark)}, {"text", sentence}});
  if (!exploration.cut_short.empty()) findings.push_back({{"kind", "incomplete"}, {"text", exploration.cut_short}});
  return {{"strategy", exploration.workload},
          {"server", environment.server_and_version()},
          {"verdict", name_of(exploration.verdict())},
          {"schedules", exploration.counts.schedules},
          {"broken", exploration.counts.broken},
          {"complete", exploration.is_complete()},
          {"preemption_bound", exploration.witness ? Json() : or_null(exploration.preemption_bound)},
          {"deadlocks", exploration.counts.deadlocks},
          {"bounds", fmt::to_string(fmt::join(bounds_of(exploration), " "))},
          {"findings", findings},
          {"witness_stock", witness ? Json(witness->search_case.settings.stock) : Json()},
          {"witness", steps_of(witness)},
          {"unjudged_schedule", steps_of(exploration.unjudged)},
          {"replays", witness ? Json(witness->replays) : Json()},
          {"recurrences", witness ? Json(witness->recurrences) : Json()},
          {"deadlock_witness", steps_of(exploration.deadlock_witness)}};
}

Json scenario_json(const std::vector<ExploredCase>& cases, const Environment& environment) {
  Json list = Json::array();
  for (const ExploredCase& one : cases) {
    list.push_back(
        {{"case", one.label}, {"expect", one.expect.empty() ? Json() : Json(joined_names(one.expect, " "))}});
    list.back().update(exploration_json(one.exploration, environment));
  }
  const auto worst =
      std::ranges::max_element(cases, {}, [](const ExploredCase& one) { return one.exploration.verdict(); });
  Json json = list[static_cast<size_t>(worst - cases.begin())];
  json["cases"] = list;
  return json;
}

}  // namespace stockbench
