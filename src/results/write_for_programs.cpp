#include <cmath>

#include "base/text.h"
#include "results/writers.h"

namespace stockbench {
namespace {

std::string csv_field(const Json& value) {
  std::string text = text_of(value);
  if (!value.is_string() || text.empty()) return text;
  // A spreadsheet would run it as a formula.
  if (std::string_view("=+-@\t\r").find(text[0]) != std::string_view::npos) text.insert(0, "'");
  return text.find_first_of(",\"\r\n") == std::string::npos ? text : '"' + replaced(text, "\"", "\"\"") + '"';
}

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

std::string_view status_name(ExitStatus status) {
  return status == ExitStatus::ok ? "ok" : status == ExitStatus::finding ? "worse" : "cannot judge";
}

}  // namespace

std::string runs_csv(const Result& result) {
  std::string text;
  for (const Json& run : result.runs) {
    std::vector<std::string> headings;
    std::vector<std::string> fields;
    for (const auto& [column, value] : run.get_ref<const Json::object_t&>()) {
      if (column == "evidence") continue;
      if (text.empty()) headings.push_back(column);
      fields.push_back(csv_field(value));
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(headings, ","));
    text += fmt::format("{}\n", fmt::join(fields, ","));
  }
  return text;
}

std::string junit_xml(const Summary* summary, const Comparison* comparison) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"stockbench\">\n";
  if (summary != nullptr) {
    JunitSuite suite(text_in(summary->cells.front().row, "scenario"));
    for (const CellSummary& cell : summary->cells) {
      const bool failed = !cell.findings.empty();
      suite.add(cell.cell.label, cell.number("seconds").value_or(0),
                failed                ? ExitStatus::finding
                : cell.doubts.empty() ? ExitStatus::ok
                                      : ExitStatus::cannot_judge,
                failed ? cell.findings : cell.doubts, remarks_on(cell));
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

// One row per name, the median: two of the three readers take a repeated name for a change. Smaller is better in
// all of them, so speed is given as the time per sale. compare.py crashes on a null, so such a row is left out.
// So is a cell that broke: none of them reads the label, and they would chart its speed like any other.
std::string benchmark_json(const Summary& summary) {
  Json rows = Json::array();
  for (const CellSummary& cell : summary.cells) {
    const auto speed = cell.number("sales_per_second");
    const auto p99 = cell.number("sale_latency_p99_ms");
    if (!cell.may_win() || !speed || !p99) continue;
    const double sold = cell.number("sold").value_or(1);
    const std::pair<const char*, double> measures[] = {{"time_per_sale", 1e9 / *speed},
                                                       {"sale_latency_p99", *p99 * 1e6}};
    for (const auto& [measure, nanos] : measures) {
      const std::string name = fmt::format("{}/{}", cell.cell.label, measure);
      rows.push_back({{"name", name},
                      {"run_name", name},
                      {"run_type", "iteration"},
                      {"repetition_index", 0},
                      {"iterations", std::llround(sold)},
                      {"threads", field(cell.row, "threads")},
                      {"real_time", measured(nanos)},
                      {"cpu_time", measured(cell.number("client_cpu_seconds").value_or(0) * 1e9 / sold)},
                      {"time_unit", "ns"},
                      {"label", name_of(cell.verdict)}});
    }
  }
  const Json context = {{"json_schema_version", 1},
                        {"date", field(summary.environment, "started_at")},
                        {"num_cpus", field(summary.environment, "cores")},
                        {"caches", Json::array()}};
  return dumped({{"context", context}, {"benchmarks", rows}}, 2) + "\n";
}

Json comparison_json(const Comparison& comparison) {
  Json cells = Json::array();
  for (const CellChange& cell : comparison.cells) {
    Json row = {{"label", cell.label},
                {"outcome", status_name(cell.status)},
                {"base_verdict", name_of(cell.base_verdict)},
                {"verdict", cell.verdict ? Json(name_of(*cell.verdict)) : Json()},
                {"reasons", cell.reasons}};
    for (const Change& change : cell.changes) {
      row[change.column] = {
          {"base", measured(change.base)}, {"new", measured(change.now)}, {"regressed", change.regressed}};
    }
    cells.push_back(std::move(row));
  }
  return {{"outcome", status_name(comparison.status())},
          {"threshold_percent", comparison.threshold_percent},
          {"machine_slowdown", measured(comparison.machine_slowdown)},
          {"cells", std::move(cells)},
          {"environment_differences", comparison.differences},
          {"remarks", comparison.remarks}};
}

}  // namespace stockbench
