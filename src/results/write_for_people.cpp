#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "results/writers.h"

namespace stockbench {
namespace {

using Tone = Grid::Tone;

Tone tone_of(Verdict verdict) {
  return verdict == Verdict::correct ? Tone::good : verdict == Verdict::violated ? Tone::bad : Tone::warning;
}

// A share that is not zero never shows as zero, nor one short of all as 100%.
std::string percent(double share) {
  if (share == 0 || share == 1) return share == 0 ? "0%" : "100%";
  return share < 0.001 ? "<0.1%" : fmt::format("{:.1f}%", std::min(100 * share, 99.9));
}

std::string figure(std::optional<double> value) { return value ? rounded(*value) : "-"; }

Grid::Entry count_entry(const CellSummary& cell, const std::string& column, Tone if_any = Tone::plain) {
  const auto value = cell.number(column);
  return {value ? with_commas(std::llround(*value)) : "-", value.value_or(0) > 0 ? if_any : Tone::plain, column};
}

Grid::Entry speed_entry(const CellSummary& cell, const std::string& column) {
  const std::string text = figure(cell.number(column));
  if (cell.may_win() || text == "-") return {text, Tone::plain, column};
  return {column == "sales_per_second" ? "(" + text + ")" : text, Tone::faint, column};
}

std::string change_text(const Change& change) {
  return change.base && change.now ? fmt::format("{:+.1f}%", 100 * (*change.now / *change.base - 1)) : "-";
}

// Paragraphs and lists, wrapped for a terminal or escaped for Markdown.
class Page {
 public:
  explicit Page(Markup markup) : markup_(markup) {}

  void line(const std::string& sentence) {
    text_ += markup_ == Markup::markdown ? markdown_escaped(sentence) + "  \n"
                                         : wrapped(one_line(sentence), kTerminalWidth) + "\n";
  }

  void paragraph(const std::vector<std::string>& sentences) {
    if (!sentences.empty()) text_ += "\n";
    for (const std::string& sentence : sentences) line(sentence);
  }

  void list(const std::string& title, const std::vector<std::string>& items) {
    if (items.empty()) return;
    const bool markdown = markup_ == Markup::markdown;
    text_ += markdown ? "\n**" + markdown_escaped(title) + "**\n\n"
                      : "\n" + shortened(one_line(title), kTerminalWidth - 1) + ":\n";
    for (const std::string& item : items) {
      text_ +=
          (markdown ? "- " + markdown_escaped(item) : "  " + wrapped(one_line(item), kTerminalWidth - 2, "  ")) + "\n";
    }
  }

  void grid(const Grid& grid) {
    text_ += "\n" + (markup_ == Markup::markdown ? grid.as_markdown() : grid.as_text(markup_ == Markup::colour));
  }

  const std::string& text() const { return text_; }

 private:
  Markup markup_;
  std::string text_;
};

}  // namespace

Grid verdict_grid(std::span<const CellSummary> cells) {
  const auto any = [&](std::string_view column) {
    return std::ranges::any_of(cells, [&](const CellSummary& cell) { return cell.number(column).has_value(); });
  };
  const bool intervals = any("sales_per_second_low");
  const bool open_loop = any("rate");
  // An interval, or the sales' own latency in an open loop, takes the room of the median.
  Grid grid{{"case", "verdict", "failed", "sold", "sold out", "lost", "deadlocks", "sales/s",
             open_loop   ? "sale p99"
             : intervals ? "95% interval"
                         : "p50 ms",
             "p99 ms"},
            2};
  for (const CellSummary& cell : cells) {
    const double failed = cell.number("failed_share").value_or(0);
    Grid::Entry ninth = speed_entry(cell, open_loop ? "sale_latency_p99_ms" : "latency_p50_ms");
    if (intervals && !open_loop) {
      const auto low = cell.number("sales_per_second_low");
      ninth = {low ? figure(low) + "-" + figure(cell.number("sales_per_second_high")) : "-", Tone::faint};
    }
    grid.rows.push_back(
        {{cell.cell.label},
         {std::string(name_of(cell.verdict)), tone_of(cell.verdict), "verdict"},
         {percent(failed), failed > 0.01 ? Tone::warning : Tone::plain, "failed_share"},
         count_entry(cell, "sold"),
         count_entry(cell, "sold_out"),
         count_entry(cell, "lost_updates", Tone::bad),
         count_entry(cell, cell.number("deadlocks") ? "deadlocks" : "deadlocks_server_wide", Tone::warning),
         speed_entry(cell, "sales_per_second"),
         ninth,
         speed_entry(cell, "latency_p99_ms")});
  }
  if (std::ranges::any_of(cells, [](const CellSummary& cell) { return cell.number("refused") > 0; })) {
    constexpr int kAfterSoldOut = 5;
    grid.headings.insert(grid.headings.begin() + kAfterSoldOut, "refused");
    for (size_t row = 0; row < cells.size(); ++row) {
      grid.rows[row].insert(grid.rows[row].begin() + kAfterSoldOut, count_entry(cells[row], "refused"));
    }
  }
  return grid;
}

std::vector<std::string> remarks_on(const CellSummary& cell) {
  std::vector<std::string> remarks = cell.evidence();
  if (const auto stopped = cell.number("sales_stopped_ms")) {
    remarks.push_back(
        fmt::format("After the fault ({}), sales stopped for {} ms.", text_in(cell.row, "fault"), rounded(*stopped)));
  } else if (cell.number("fault_at_ms")) {
    remarks.push_back(
        fmt::format("No buyer was left to serve after the fault ({}), so this run cannot show how long it stops sales. "
                    "Raise --requests and --stock.",
                    text_in(cell.row, "fault")));
  }
  if (const auto deadlocks = cell.number("deadlocks_server_wide"); !cell.number("deadlocks") && deadlocks > 0) {
    remarks.push_back(fmt::format("The server counted {} during the run, server-wide.",
                                  counted(std::llround(*deadlocks), "deadlock")));
  }
  if (cell.verdict != Verdict::correct && cell.findings.empty() && cell.doubts.empty()) {
    remarks.emplace_back("The scenario expects this verdict, so it does not change the exit status.");
  }
  remarks.insert(remarks.end(), cell.findings.begin(), cell.findings.end());
  remarks.insert(remarks.end(), cell.doubts.begin(), cell.doubts.end());
  return remarks;
}

std::string summary_text(const Summary& summary, Markup markup) {
  Page page(markup);
  page.line(fmt::format("{} on {}", text_in(summary.cells.front().row, "scenario"), summary.conditions()));
  page.line(summary.load());
  if (const auto slept = summary.cells.front().number("rtt_slept_ms");
      slept && summary.load().find("rtt ") != std::string::npos) {
    page.line(fmt::format("each round trip was really delayed by {} ms", rounded(*slept)));
  }
  page.grid(verdict_grid(summary.cells));
  for (const CellSummary& cell : summary.cells) page.list(cell.cell.label, remarks_on(cell));
  page.paragraph(summary.conclusions);
  page.paragraph(summary.cautions);
  return page.text();
}

Grid comparison_grid(const Comparison& comparison) {
  Grid grid{{"case", "outcome", "verdict", "sales/s was", "now", "change", "sale p99 was", "now", "change"}, 3};
  for (const CellChange& cell : comparison.cells) {
    const bool worse = cell.status == ExitStatus::finding;
    const bool fine = cell.status == ExitStatus::ok;
    std::vector<Grid::Entry>& row = grid.rows.emplace_back();
    row = {{cell.label},
           {worse  ? "worse"
            : fine ? "ok"
                   : "unjudged",
            worse  ? Tone::bad
            : fine ? Tone::good
                   : Tone::warning},
           {cell.verdict ? std::string(name_of(*cell.verdict)) : "missing",
            tone_of(cell.verdict.value_or(Verdict::inconclusive))}};
    for (const Change& change : cell.changes) {
      row.insert(row.end(), {{figure(change.base)},
                             {figure(change.now)},
                             {change_text(change), change.regressed ? Tone::bad : Tone::plain}});
    }
  }
  return grid;
}

std::string comparison_text(const Comparison& comparison, Markup markup) {
  Page page(markup);
  page.line(fmt::format("Against the baseline, with a threshold of {}%", comparison.threshold_percent));
  page.grid(comparison_grid(comparison));
  for (const CellChange& cell : comparison.cells) page.list(cell.label, cell.reasons);
  page.list("What differs between the environments", comparison.differences);
  page.paragraph(comparison.remarks);
  page.paragraph({comparison.conclusion()});
  return page.text();
}

}  // namespace stockbench
