#include "output/summary_text.h"

#include <cmath>

#include "base/text.h"
#include "output/run_description.h"
#include "output/summary_grids.h"
#include "output/witness.h"

namespace stockbench {
namespace {

std::string traffic_of(const CellSummary& cell) {
  const double requests = cell.setting(SettingId::requests).value_or(1);
  const std::optional<double> commands = cell.number(Column::redis_commands);
  return fmt::format("The mean request of {} sent {} statements{}, and spent {} ms in SQL and {} ms in COMMIT.",
                     cell.label(), rounded(cell.number(Column::sql_statements).value_or(0) / requests),
                     commands ? fmt::format(" and {} Redis commands", rounded(*commands / requests)) : "",
                     rounded(cell.number(Column::time_sql_ms).value_or(0)),
                     rounded(cell.number(Column::time_commit_ms).value_or(0)));
}

}  // namespace

std::vector<std::string> remarks_on(const CellSummary& cell) {
  std::vector<std::string> remarks;
  for (const Evidence::Finding& finding : cell.repeats.worst().evidence.findings) remarks.push_back(finding.text);
  const std::string fault = typed_value(cell.first().settings, SettingId::fault);
  if (const auto stopped = cell.number(Column::sales_stopped_ms)) {
    remarks.push_back(fmt::format("After the fault ({}), sales stopped for {} ms.", fault, rounded(*stopped)));
  } else if (cell.number(Column::fault_at_ms)) {
    remarks.push_back(
        fmt::format("Nothing more could be sold after the fault ({}), so this run cannot show how long it stops sales. "
                    "Raise --requests and --stock.",
                    fault));
  }
  if (const auto deadlocks = cell.number(Column::deadlocks_server_wide);
      !cell.number(Column::deadlocks) && deadlocks > 0) {
    remarks.push_back(fmt::format("The server counted {} during the run, server-wide.",
                                  counted(std::llround(*deadlocks), "deadlock")));
  }
  if (cell.fell_behind()) {
    remarks.push_back(
        fmt::format("The answers fell up to {} ms behind the arrivals, so a longer burst may have a higher latency.",
                    rounded(cell.number(Column::backlog_ms).value_or(0))));
  }
  if (cell.verdict != Verdict::correct && cell.findings.empty() && cell.doubts.empty()) {
    remarks.emplace_back("The scenario expects this verdict, so it does not change the exit status.");
  }
  remarks.insert(remarks.end(), cell.findings.begin(), cell.findings.end());
  remarks.insert(remarks.end(), cell.doubts.begin(), cell.doubts.end());
  return remarks;
}

void add_what_ran(const Summary& summary, Document& document) {
  document.line(fmt::format("{} on {}", summary.scenario(), servers_text(summary.environment)));
  const std::string description = replaced(trimmed(scenario_description(summary)), "\n", " ");
  if (!description.empty()) document.line(description);
  document.line(load_text(summary));
  for (const std::string& sentence : delay_sentences(summary)) document.line(sentence);
}

CellList cells_to_explain(const Summary& summary) {
  CellList cells = summary.shown();
  if (!is_large_sweep(cells)) return cells;
  CellList worst;
  for (const CellList& of_case : by_case(cells)) worst.push_back(&worst_of(of_case));
  return worst;
}

void add_explanation(const CellSummary& cell, const Environment& environment, Document& document) {
  document.list(cell.label(), remarks_on(cell));
  if (environment.proxy && cell.number(Column::sql_statements)) document.paragraph({traffic_of(cell)});
  if (!cell.first().evidence.steps.empty()) document.grid(step_grid(cell));
  const std::optional<Witness>& witness = cell.first().evidence.witness;
  if (!witness) return;
  document.paragraph({title_of(*witness)});
  document.witness(*witness);
}

std::string answer_text(const Summary* summary, const Comparison* comparison, Markup markup) {
  Page page(markup);
  page.answer(answer_of(summary, comparison));
  return page.text();
}

std::string summary_text(const Summary& summary, Markup markup) {
  return answer_text(&summary, nullptr, markup) + details_text(summary, markup);
}

std::string details_text(const Summary& summary, Markup markup) {
  Page page(markup);
  add_what_ran(summary, page);
  const CellList cells = summary.shown();
  const bool is_summarised = is_large_sweep(cells);
  page.grid(is_summarised ? sweep_grid(cells) : verdict_grid(cells));
  if (is_summarised)
    page.paragraph({fmt::format("This summarises {}. runs.csv has each of them, and --report draws them.",
                                counted(std::ssize(cells), "cell"))});
  page.paragraph(summary.cautions);
  page.list("What differs between the cases", case_differences(summary));
  page.list("What was tested", tested_items(summary));
  for (const CellSummary* cell : cells_to_explain(summary)) add_explanation(*cell, summary.environment, page);
  return page.text();
}

}  // namespace stockbench
