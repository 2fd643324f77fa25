#include "cli/print_run.h"

#include <spdlog/spdlog.h>

#include "results/result_file.h"

namespace stockbench {

void print_run(const Options& options, const Result& result, const Summary& summary, const Comparison* comparison) {
  if (options.format == "json") {
    print_result(result_json(
        result, summary, comparison != nullptr ? Json{{"comparison", comparison_json(*comparison)}} : Json::object()));
  } else if (options.format == "junit") {
    print_result(junit_xml(&summary, comparison));
  } else if (options.format == "csv" || options.format == "benchmark") {
    print_result(options.format == "csv" ? runs_csv(result) : benchmark_json(summary));
    for (const CellSummary& cell : summary.cells) {
      if (options.format != "benchmark" || !cell.is_shown || cell.has_valid_timings()) continue;
      spdlog::warn("{} is left out of the benchmark output: it {}", one_line(cell.label()),
                   cell.verdict == Verdict::correct ? "failed more than 1% of its requests"
                                                    : fmt::format("is {}", name_of(cell.verdict)));
    }
    if (comparison != nullptr) std::fputs(comparison_text(*comparison, Markup::plain).c_str(), stderr);
  } else if (comparison == nullptr) {
    print_result(summary_text(summary, options.markup()));
  } else {
    const Markup markup = options.markup();
    std::array parts = {details_text(summary, markup), comparison_text(*comparison, markup)};
    if (comparison->status() == ExitStatus::ok && summary.status() != ExitStatus::ok)
      parts[1] += "But the new side does not pass by itself: see its verdicts and limits.\n";
    // In a pull request's comment, the comparison comes first.
    if (markup == Markup::markdown) std::ranges::reverse(parts);
    print_result(headline_text(worse_of(summary.status(), comparison->status()), markup) +
                 answer_text(&summary, comparison, markup) + parts[0] + "\n" + parts[1]);
  }
}

}  // namespace stockbench
