#include "output/report/html.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "output/witness.h"

namespace stockbench {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 1040px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.8rem; margin-bottom: .2rem } h2 { margin-top: 2.5rem; padding-bottom: .3rem; border-bottom: 1px solid #e4e7eb }
h3 { font-size: 1rem; margin: 1.2rem 0 .2rem } ul { margin: .2rem 0 }
.answer { font-size: 1.1rem; margin: 0 0 2px; padding: .5rem 1rem; background: #f1f6fb; border-left: 6px solid #0072b2 }
.answer.failure { background: #fdecea; border-color: #b3261e; color: #8c1d18; font-weight: 600 }
.answer.doubt, .answer.allowed, .caution { padding: .5rem 1rem; background: #fdf6e7; border-left: 6px solid #e69f00 }
.answer.doubt { font-weight: 600 } .answer.success { background: #eaf6f0; border-color: #00694d } .line { margin: .3rem 0 }
.lanes { table-layout: fixed; font: .8rem/1.45 ui-monospace, monospace } .lanes th { font: 600 .92rem system-ui, sans-serif }
.lanes td { white-space: normal; vertical-align: top; border: 0; border-left: 1px solid #e4e7eb } .lanes div { padding-left: 1em; text-indent: -1em }
.lanes .lane-0 { background: #e8f2fa } .lanes .lane-1 { background: #fdf1dc } .lanes .lane-2 { background: #e6f5ef } .lanes .lane-3 { background: #f8eaf2 }
.lanes .inside { margin-left: 1em }
.scroll { overflow-x: auto; margin: 1rem 0 } table { border-collapse: collapse; width: 100%; font-size: .92rem; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .45rem; text-align: left; border-bottom: 1px solid #e4e7eb; white-space: nowrap } .wraps { white-space: normal; min-width: 10rem }
th { white-space: normal; overflow-wrap: normal; vertical-align: bottom }
th, .faint { color: #6b7480 } .figure { text-align: right } .good { color: #00694d } .warning { color: #8f5b00 } .bad { color: #b3261e; font-weight: 600 }
pre { padding: .8rem; background: #f5f7fa; white-space: pre-wrap; font-size: .85rem } summary { cursor: pointer; color: #0072b2 }
figure { margin: 1.5rem 0; overflow-x: auto } svg { display: block; width: 100%; min-width: 760px; height: auto }
@media (max-width: 600px) { body { margin: 1rem auto } h1 { font-size: 1.4rem } .answer { font-size: 1rem } .wraps { min-width: 7rem } }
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

void HtmlPage::styled(const std::string& text, std::string_view style) {
  add(fmt::format("<p class=\"{}\">{}</p>\n", style, xml_escaped(text)));
}

void HtmlPage::answer(const std::vector<Headline>& headlines) {
  constexpr std::array kStyles = {"answer failure", "answer doubt", "answer allowed", "answer", "answer success"};
  for (const Headline& headline : headlines) styled(headline.text, kStyles[std::to_underlying(headline.kind)]);
}

void HtmlPage::paragraph(const std::vector<std::string>& sentences) {
  if (!sentences.empty()) styled(fmt::to_string(fmt::join(sentences, " ")), "");
}

void HtmlPage::list(const std::string& title, const std::vector<std::string>& items) {
  if (items.empty()) return;
  heading(3, title);
  std::string html;
  for (const std::string& item : items) html += "<li>" + xml_escaped(item) + "</li>\n";
  add("<ul>\n" + html + "</ul>\n");
}

void HtmlPage::witness(const Witness& witness) {
  constexpr size_t kLaneColours = 4;
  const std::vector<WitnessTurn> turns = turns_of(witness);
  std::map<size_t, std::string> lanes;
  for (const WitnessTurn& turn : turns) lanes[turn.actor] = turn.name;
  std::string html =
      fmt::format("<div class=\"scroll\"><table class=\"lanes\" style=\"min-width: {}rem\">\n<tr>", 10 * lanes.size());
  for (const auto& [actor, name] : lanes) html += "<th>" + xml_escaped(name) + "</th>";
  for (const WitnessTurn& turn : turns) {
    std::string steps;
    for (const WitnessTurn::Line& line : turn.lines)
      steps +=
          fmt::format("<div{}>{}</div>", line.is_inside_request ? " class=\"inside\"" : "", xml_escaped(line.text));
    html += "</tr>\n<tr>";
    for (const auto& [actor, name] : lanes)
      html +=
          actor == turn.actor ? fmt::format("<td class=\"lane-{}\">{}</td>", actor % kLaneColours, steps) : "<td></td>";
  }
  add(html + "</tr>\n</table></div>\n");
}

void HtmlPage::code(const std::string& text) { add("<pre>" + escaped_lines(text) + "</pre>\n"); }

void HtmlPage::folded(const std::string& title, const std::function<void()>& fill) {
  add(fmt::format("<details><summary>{}</summary>\n", xml_escaped(title)));
  fill();
  add("</details>\n");
}

void HtmlPage::grid(const Grid& grid) {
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
  if (!charts.empty()) draw_charts(charts, folder);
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
