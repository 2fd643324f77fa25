#include "output/report/html.h"

#include <fmt/format.h>

#include "base/text.h"

namespace stockbench {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 1040px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.8rem; margin-bottom: .2rem } h2 { margin-top: 2.5rem; padding-bottom: .3rem; border-bottom: 1px solid #e4e7eb }
h3 { font-size: 1rem; margin: 1.2rem 0 .2rem } ul { margin: .2rem 0 }
.answer { font-size: 1.1rem; margin: 0; padding: .5rem 1rem; background: #f1f6fb; border-left: 4px solid #0072b2 }
.caution { padding: .5rem 1rem; background: #fdf6e7; border-left: 4px solid #e69f00 }
.scroll { overflow-x: auto; margin: 1rem 0 } table { border-collapse: collapse; width: 100%; font-size: .92rem; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; text-align: left; border-bottom: 1px solid #e4e7eb; white-space: nowrap } .wraps { white-space: normal; min-width: 12rem }
th, .faint { color: #6b7480 } .figure { text-align: right } .good { color: #00694d } .warning { color: #8f5b00 } .bad { color: #b3261e; font-weight: 600 }
pre { padding: .8rem; background: #f5f7fa; white-space: pre-wrap; font-size: .85rem } summary { cursor: pointer; color: #0072b2 }
figure { margin: 1.5rem 0 } svg { display: block; width: 100%; height: auto }
)";

std::string escaped_lines(const std::string& text) {
  std::string escaped;
  for (const std::string& line : split(trimmed(text), '\n')) escaped += xml_escaped(line) + "\n";
  return escaped;
}

}  // namespace

void HtmlPage::heading(int level, const std::string& text) {
  add(fmt::format("<h{0}>{1}</h{0}>\n", level, xml_escaped(text)));
}

void HtmlPage::paragraph(const std::string& text, std::string_view style) {
  add(fmt::format("<p class=\"{}\">{}</p>\n", style, xml_escaped(text)));
}

void HtmlPage::list(const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += "<li>" + xml_escaped(item) + "</li>\n";
  if (!items.empty()) add("<ul>\n" + html + "</ul>\n");
}

void HtmlPage::code(const std::string& text) { add("<pre>" + escaped_lines(text) + "</pre>\n"); }

void HtmlPage::folded_code(const std::string& title, const std::string& text) {
  add(fmt::format("<details><summary>{}</summary><pre>{}</pre></details>\n", xml_escaped(title), escaped_lines(text)));
}

void HtmlPage::table(const Grid& grid) {
  constexpr const char* kTones[] = {"", " good", " warning", " bad", " faint"};
  const auto kind = [&](size_t at) -> const char* {
    if (at >= grid.text_columns) return "figure";
    const bool may_be_long = at == 0 || grid.headings.size() == 2;
    return may_be_long ? "wraps" : "";
  };
  std::string html = "<div class=\"scroll\"><table>\n<tr>";
  for (size_t at = 0; at < grid.headings.size(); ++at)
    html += fmt::format("<th class=\"{}\">{}</th>", kind(at), xml_escaped(grid.headings[at]));
  for (const auto& row : grid.rows) {
    html += "</tr>\n<tr>";
    for (size_t at = 0; at < row.size(); ++at) {
      html += fmt::format("<td class=\"{}{}\"{}>{}</td>", kind(at), kTones[static_cast<size_t>(row[at].tone)],
                          row[at].column.empty() ? "" : " data-column=\"" + row[at].column + "\"",
                          xml_escaped(row[at].text));
    }
  }
  add(html + "</tr>\n</table></div>\n");
}

void HtmlPage::chart(Chart chart) { parts_.emplace_back(std::move(chart)); }

void HtmlPage::write(const std::string& title, const fs::path& folder) {
  std::vector<Chart*> charts;
  for (auto& part : parts_) {
    if (auto* chart = std::get_if<Chart>(&part)) charts.push_back(chart);
  }
  draw_charts(charts, folder);
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, "
      "initial-scale=1\">\n<title>{}</title>\n<style>{}</style>\n</head>\n<body>\n",
      xml_escaped(title), kStyle);
  for (const auto& part : parts_) {
    const auto* chart = std::get_if<Chart>(&part);
    html += chart != nullptr ? "<figure>" + chart->svg.substr(chart->svg.find("<svg")) + "</figure>\n"
                             : std::get<std::string>(part);
  }
  write_atomically(folder / "report.html", html + "</body>\n</html>\n");
}

}  // namespace stockbench
