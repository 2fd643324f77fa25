#include "base/text.h"
#include "output/witness.h"
#include "output/writers.h"

namespace stockbench {
namespace {

class JunitSuite {
 public:
  explicit JunitSuite(std::string name) : name_(std::move(name)) {}

  void add(const std::string& name, double seconds, ExitStatus status, const std::vector<std::string>& problems,
           const std::vector<std::string>& details) {
    ++tests_;
    seconds_ += seconds;
    std::string lines;
    for (const std::string& detail : details) lines += xml_escaped(detail) + "\n";
    cases_ += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)", xml_escaped(name_),
                          xml_escaped(name), seconds);
    if (status == ExitStatus::ok) {
      if (!lines.empty()) cases_ += fmt::format("<system-out>{}</system-out>", lines);
    } else {
      ++(status == ExitStatus::finding ? failures_ : errors_);
      cases_ += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", status == ExitStatus::finding ? "failure" : "error",
                            xml_escaped(fmt::to_string(fmt::join(problems, " "))), lines);
    }
    cases_ += "</testcase>\n";
  }

  std::string xml() const {
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n{}  </testsuite>\n",
        xml_escaped(name_), tests_, failures_, errors_, seconds_, cases_);
  }

 private:
  std::string name_;
  std::string cases_;
  double seconds_ = 0;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
};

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
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"stockbench\">\n";
  if (summary != nullptr) {
    JunitSuite suite(summary->scenario());
    for (const CellSummary& cell : summary->cells) {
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
  return xml + "</testsuites>\n";
}

}  // namespace stockbench
