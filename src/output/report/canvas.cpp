#include "output/report/canvas.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace stockbench {
namespace {

constexpr int kEdge = 16;
constexpr int kHeading = 70;
constexpr int kFooting = 62;
constexpr int kLegendLine = 22;
constexpr size_t kWidestRowLabel = 60;
constexpr size_t kWidestLegend = 34;

size_t widest(const std::vector<std::string>& texts, size_t limit) {
  size_t width = 0;
  for (const std::string& text : texts) width = std::max(width, display_width(one_line(text)));
  return std::min(width, limit);
}

int pixels(size_t columns) { return static_cast<int>(columns) * Canvas::kLetterWidth; }

std::string tick_text(double value) { return value >= 1000 ? rounded(value) : fmt::format("{:.10g}", value); }

void fit_logarithmic(Axis& axis, double least, double most) {
  const int first = static_cast<int>(std::floor(std::log10(least / 1.05)));
  const int last = static_cast<int>(std::ceil(std::log10(most * 1.05)));
  // A hair wider, or gnuplot's rounding drops the ticks at the ends.
  axis.low = std::pow(10, first) * 0.999;
  axis.high = std::pow(10, last) * 1.001;
  for (int power = first; power <= last; power += 1 + (last - first) / 9) {
    for (const double multiple : {1, 3}) {
      const double value = multiple * std::pow(10, power);
      if (multiple == 1 || (last - first <= 3 && power < last)) axis.ticks.emplace_back(value, tick_text(value));
    }
  }
}

double next_round_multiple(double rough) {
  for (const double multiple : {1, 2, 5}) {
    if (rough <= multiple) return multiple;
  }
  return 10;
}

// `least` is zero or less.
void fit_linear(Axis& axis, double least, double most) {
  const double rough_step = (most - least) / 5;
  const double unit = std::pow(10, std::floor(std::log10(rough_step)));
  const double step = unit * next_round_multiple(rough_step / unit);
  const auto first = static_cast<int>(std::floor(least / step + 1e-9));
  const auto last = static_cast<int>(std::ceil(most / step - 1e-9));
  axis.low = first * step;
  axis.high = last * step;
  for (int nth = first; nth <= last; ++nth) axis.ticks.emplace_back(nth * step, tick_text(nth * step));
}

}  // namespace

Pen pen_of(const RunStrategy& strategy, int nth_case) {
  // For scripts and services. From Paul Tol's colour-blind-safe sets.
  static const std::vector<ChartStyle> kSpareStyles = {
      {"#000000", 6}, {"#33bbee", 4}, {"#ee3377", 8}, {"#44aa99", 10}, {"#997700", 12}};
  constexpr int kDashTypes = 5;
  const ChartStyle& spare = kSpareStyles[std::hash<std::string>()(strategy.name) % kSpareStyles.size()];
  const ChartStyle style = strategy.style.value_or(spare);
  return {style.colour, style.marker, 1 + nth_case % kDashTypes};
}

Axis Axis::fitting(std::string title, std::vector<double> values, double widest_linear) {
  std::erase_if(values, [](double value) { return !(value > 1e-12 && value < 1e15); });
  if (values.empty()) values = {1};
  const auto [least, most] = std::ranges::minmax(values);
  Axis axis{std::move(title)};
  axis.logarithmic = most > widest_linear * least;
  if (axis.logarithmic) axis.title += ", log scale";
  axis.logarithmic ? fit_logarithmic(axis, least, most) : fit_linear(axis, 0, most);
  return axis;
}

Axis Axis::around_zero(std::string title, double least, double most) {
  Axis axis{std::move(title)};
  fit_linear(axis, std::min(least, -1.0), std::max(most, 1.0));
  return axis;
}

Axis Axis::of_names(std::string title, const std::vector<std::string>& names) {
  Axis axis{std::move(title), -0.3, static_cast<double>(names.size()) - 0.7};
  const size_t room = std::max<size_t>(78 / (widest(names, 20) + 1), 1);
  for (size_t at = 0; at < names.size(); at += (names.size() + room - 1) / room)
    axis.ticks.emplace_back(at, shortened(names[at], 20));
  return axis;
}

Canvas::Canvas(const std::string& title, const std::string& subtitle, int height) : height_(height) {
  script_ =
      fmt::format("unset key\nset border 1 lc rgb '#9aa3ad'\nset tics nomirror scale 0 textcolor rgb '{}'\n", kFaint);
  text(kEdge, 24, shortened(title, 90), kInk, "left", "sans-serif:Bold,17");
  text(kEdge, 48, shortened(subtitle, 140), kFaint, "left", "sans-serif,12");
}

std::string Canvas::pixel(double x, double y) const {
  return fmt::format("screen {:.5f}, screen {:.5f}", x / kChartWidth, 1 - y / height_);
}

void Canvas::text(double x, double y, const std::string& words, const char* colour, const char* align,
                  const char* font) {
  script_ += fmt::format("set label {} at {} {} font '{}' tc rgb '{}' front\n", gnuplot_string(words), pixel(x, y),
                         align, font, colour);
}

void Canvas::caption(double x, double y, const std::string& words, size_t width, const char* align) {
  const std::string whole = one_line(words);
  const std::string first = split(wrapped(whole, width), '\n').front();
  if (display_width(whole) <= width || display_width(first) > width) {
    text(x, y, shortened(whole, width), kInk, align);
    return;
  }
  text(x, y - 6.5, first, kInk, align, "sans-serif,12");
  text(x, y + 6.5, shortened(trimmed(whole.substr(first.size())), width), kInk, align, "sans-serif,12");
}

void Canvas::frame(int left, int right, int top) {
  const double height = height_;
  script_ += fmt::format(
      "set lmargin at screen {}\nset rmargin at screen {}\nset tmargin at screen {}\nset bmargin at screen {}\n",
      static_cast<double>(left) / kChartWidth, 1 - static_cast<double>(right) / kChartWidth, 1 - top / height,
      kFooting / height);
}

void Canvas::set_axis(char letter, const Axis& axis) {
  std::vector<std::string> ticks;
  for (const auto& [value, name] : axis.ticks)
    ticks.push_back(fmt::format("{} {}", gnuplot_string(replaced(name, "%", "%%")), value));
  if (axis.logarithmic) script_ += fmt::format("set logscale {}\n", letter);
  script_ += fmt::format("set {0}range [{1}:{2}]\nset {0}tics ({3})\nset grid {0}tics lc rgb '#e4e7eb' lw 1 dt 1\n",
                         letter, axis.low, axis.high, fmt::join(ticks, ", "));
}

Canvas Canvas::with_rows(const std::string& title, const std::string& subtitle, const std::vector<std::string>& rows,
                         const Axis& across, int right, const std::vector<std::pair<std::string, Pen>>& legend) {
  std::vector<Point> places;
  for (Point next{kEdge, kHeading + 6}; const auto& [name, pen] : legend) {
    const int width = pixels(display_width(name)) + 34;
    if (next.first + width > kChartWidth) next = {kEdge, next.second + kLegendLine};
    places.push_back(next);
    next.first += width;
  }
  const int top = places.empty() ? kHeading : static_cast<int>(places.back().second) + 18;
  Canvas canvas(title, subtitle, top + static_cast<int>(rows.size()) * kRowHeight + kFooting);
  for (size_t at = 0; at < legend.size(); ++at) {
    const auto [x, y] = places[at];
    canvas.script_ += fmt::format("set object rect from {} to {} fc rgb '{}' fs solid noborder noclip\n",
                                  canvas.pixel(x, y - 6), canvas.pixel(x + 12, y + 6), legend[at].second.colour);
    canvas.text(x + 18, y, legend[at].first, kInk);
  }
  const size_t columns = widest(rows, kWidestRowLabel);
  const int left = kEdge + pixels(columns) + 14;
  canvas.frame(left, right, top);
  canvas.set_axis('x', across);
  canvas.text((left + kChartWidth - right) / 2.0, canvas.height_ - 16, across.title, kFaint, "center");
  canvas.script_ += fmt::format("unset ytics\nset yrange [{}:-0.5]\n", static_cast<double>(rows.size()) - 0.5);
  for (size_t row = 0; row < rows.size(); ++row) {
    canvas.caption(left - 12, top + (static_cast<double>(row) + 0.5) * kRowHeight, rows[row], columns, "right");
  }
  return canvas;
}

Canvas Canvas::with_axes(const std::string& title, const std::string& subtitle, const Axis& across, const Axis& up,
                         const std::vector<std::pair<std::string, Pen>>& legend) {
  std::vector<std::string> names;
  for (const auto& [name, pen] : legend) names.push_back(name);
  const size_t columns = widest(names, kWidestLegend);
  const int line = widest(names, SIZE_MAX) > columns ? kRowHeight : kLegendLine;
  constexpr int kTop = kHeading + 30;
  constexpr int kLeft = 96;
  const int right = pixels(columns) + 90;
  Canvas canvas(title, subtitle, std::max(470, kTop + static_cast<int>(legend.size()) * line + 30));
  canvas.frame(kLeft, right, kTop);
  canvas.set_axis('x', across);
  canvas.set_axis('y', up);
  canvas.text((kLeft + kChartWidth - right) / 2.0, canvas.height_ - 16, across.title, kFaint, "center");
  canvas.text(kEdge, kTop - 22, up.title, kFaint);
  const double x = kChartWidth - right + 28;
  for (double y = kTop + 4; const auto& [name, pen] : legend) {
    if (pen.dash > 0) {
      canvas.script_ += fmt::format("set arrow from {} to {} nohead lw 2 dt {} lc rgb '{}'\n", canvas.pixel(x, y),
                                    canvas.pixel(x + 40, y), pen.dash, pen.colour);
    }
    canvas.script_ += fmt::format("set label '' at {} point pt {} ps 0.8 lw 2 lc rgb '{}'\n", canvas.pixel(x + 20, y),
                                  pen.marker, pen.colour);
    canvas.caption(x + 48, y, name, columns, "left");
    y += line;
  }
  return canvas;
}

void Canvas::bar(double row, double from, double to, const std::string& colour, bool hollow, double thickness) {
  if (to <= from) return;
  script_ += fmt::format("set object rect from {}, {} to {}, {} fc rgb '{}' fs {} front\n", from, row - thickness / 2,
                         to, row + thickness / 2, colour,
                         hollow ? fmt::format("empty border lc rgb '{}' lw 1.5", colour) : "solid noborder");
}

void Canvas::segment(Point from, Point to, const std::string& colour, double width, int dash) {
  script_ += fmt::format("set arrow from {}, {} to {}, {} nohead lw {} dt {} lc rgb '{}' front\n", from.first,
                         from.second, to.first, to.second, width, dash, colour);
}

void Canvas::plot(std::span<const Point> points, const std::string& style) {
  if (points.empty()) return;
  plots_.push_back("'-' with " + style);
  for (const auto& [x, y] : points) data_ += fmt::format("{} {}\n", x, y);
  data_ += "e\n";
}

void Canvas::area(std::span<const Point> points, double base, const std::string& colour) {
  plot(points, fmt::format("filledcurves y={} fs solid noborder lc rgb '{}'", base, colour));
}

void Canvas::line(std::span<const Point> points, const Pen& pen, bool with_markers) {
  const size_t marker_interval = with_markers ? 1 : std::max<size_t>(points.size(), 2) - 1;
  plot(points, fmt::format("linespoints lw 2 dt {} pt {} ps 0.8 pointinterval {} lc rgb '{}'", pen.dash, pen.marker,
                           marker_interval, pen.colour));
}

void Canvas::dots(std::span<const Point> points, const std::string& colour) {
  plot(points, fmt::format("points pt 7 ps 0.5 lc rgb '{}'", colour));
}

void Canvas::marker(Point at, const Pen& pen, double size) {
  script_ += fmt::format("set label '' at {}, {} point pt {} ps {} lw 2 lc rgb '{}' front\n", at.first, at.second,
                         pen.marker, size, pen.colour);
}

void Canvas::text_beside(Point at, const std::string& text, const char* colour) {
  script_ += fmt::format("set label {} at {}, {} left offset screen 0.011, 0 tc rgb '{}' front\n", gnuplot_string(text),
                         at.first, at.second, colour);
}

Chart Canvas::finish(std::string name) const {
  const std::string plot = plots_.empty() ? "NaN" : fmt::to_string(fmt::join(plots_, ", "));
  return {std::move(name), height_, script_ + "plot " + plot + "\n" + data_};
}

}  // namespace stockbench
