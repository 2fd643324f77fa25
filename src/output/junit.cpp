#include "output/junit_suite.h"
#include "output/witness.h"
#include "output/writers.h"

namespace stockbench {
namespace {

std::vector<std::string> details_of(const CellSummary& cell) {
  std::vector<std::string> details = remarks_on(cell);
  if (const std::optional<Witness>& witness = cell.first().evidence.witness) {
    details.push_back(title_of(*witness));
    for (const std::string& line : witness_lines(*witness, kTerminalWidth)) details.push_back(line);
  }
  return details;
}

}  // namespace

std::string junit_xml(const Summary* summary, const Comparison* comparison) {
  std::string xml;
  if (summary != nullptr) {
    JunitSuite suite(summary->scenario());
    for (const CellSummary& cell : summary->cells) {
      if (!cell.is_shown && cell.status() == ExitStatus::ok) continue;
      const std::vector<std::string>& problems = cell.findings.empty() ? cell.doubts : cell.findings;
      suite.add(cell.label(), cell.number(Column::seconds).value_or(0), cell.status(), problems, details_of(cell));
    }
    xml += suite.xml();
  }
  if (comparison != nullptr) {
    JunitSuite suite("against the baseline");
    for (const CellChange& cell : comparison->cells) {
      const std::vector<std::string>& reasons = cell.reasons.empty() ? comparison->remarks : cell.reasons;
      suite.add(cell.label, 0, cell.status, reasons, reasons);
    }
    xml += suite.xml();
  }
  return junit_document(xml);
}

}  // namespace stockbench
