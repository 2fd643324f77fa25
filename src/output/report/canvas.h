#pragma once

#include <optional>
#include <span>

#include "output/report/chart.h"
#include "results/run.h"

namespace stockbench {

inline constexpr const char* kInk = "#1f2933";
inline constexpr const char* kFaint = "#6b7480";
inline constexpr const char* kAlarm = "#b3261e";

struct Pen {
  std::string colour;
  int marker = 7;  // gnuplot's point type
  int dash = 1;    // gnuplot's dash type; 0 for no line
};

// A strategy's colour and marker are the same in every chart. Its further cases differ by their dashes.
Pen pen_of(const RunStrategy& strategy, int nth_case = 0);

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks = {};

  // Round ends and ticks that hold the values. It is logarithmic if they span more than `widest_linear` times.
  static Axis fitting(std::string title, std::vector<double> values, double widest_linear);
  // Linear, with round ends and ticks. It holds zero, and both values.
  static Axis around_zero(std::string title, double least, double most);
  // The names stand at 0, 1, 2 and so on.
  static Axis of_names(std::string title, const std::vector<std::string>& names);
};

// Builds a chart's gnuplot script. Margins and labels are placed in pixels, from the width of their text, because
// gnuplot's own estimates cut long labels off.
class Canvas {
 public:
  static constexpr int kRowHeight = 30;
  static constexpr int kLetterWidth = 8;

  // Rows of text down the left; row n is at y = n, from the top. `right` is room for a figure beside each.
  static Canvas with_rows(const std::string& title, const std::string& subtitle, const std::vector<std::string>& rows,
                          const Axis& across, int right, const std::vector<std::pair<std::string, Pen>>& legend = {});
  // Two axes, and a legend of lines on the right.
  static Canvas with_axes(const std::string& title, const std::string& subtitle, const Axis& across, const Axis& up,
                          const std::vector<std::pair<std::string, Pen>>& legend);

  using Point = std::pair<double, double>;
  void bar(double row, double from, double to, const std::string& colour, bool hollow = false, double thickness = 0.62);
  void segment(Point from, Point to, const std::string& colour, double width = 1.5, int dash = 1);
  void area(std::span<const Point> points, double base, const std::string& colour);
  void line(std::span<const Point> points, const Pen& pen, bool with_markers);
  void dots(std::span<const Point> points, const std::string& colour);
  void marker(Point at, const Pen& pen, double size = 1.1);
  void text_beside(Point at, const std::string& text, const char* colour = kInk);

  Chart finish(std::string name) const;

 private:
  Canvas(const std::string& title, const std::string& subtitle, int height);

  std::string pixel(double x, double y) const;
  void text(double x, double y, const std::string& words, const char* colour, const char* align = "left",
            const char* font = "");
  // On one line, or two if it is long.
  void caption(double x, double y, const std::string& words, size_t width, const char* align);
  void plot(std::span<const Point> points, const std::string& style);
  void frame(int left, int right, int top);
  void set_axis(char letter, const Axis& axis);

  int height_;
  std::string script_;
  std::vector<std::string> plots_;
  std::string data_;
};

}  // namespace stockbench
