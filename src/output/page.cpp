#include "output/page.h"

#include "base/text.h"
#include "output/witness.h"

namespace stockbench {

void Page::answer(const std::vector<Headline>& headlines) {
  constexpr std::array kTones = {Grid::Tone::bad, Grid::Tone::warning, Grid::Tone::warning, Grid::Tone::plain,
                                 Grid::Tone::good};
  for (const Headline& headline : headlines) {
    if (markup_ == Markup::markdown) {
      const std::string_view emphasis = headline.kind <= Headline::Kind::doubt ? "**" : "";
      text_ += fmt::format("{0}{1}{0}  \n", emphasis, markdown_escaped(headline.text));
      continue;
    }
    const std::string text = wrapped(one_line(headline.text), kTerminalWidth, "  ");
    text_ += (markup_ == Markup::colour ? coloured(text, kTones[std::to_underlying(headline.kind)]) : text) + "\n";
  }
  if (!headlines.empty()) text_ += "\n";
}

void Page::line(const std::string& sentence) {
  text_ += markup_ == Markup::markdown ? markdown_escaped(sentence) + "  \n"
                                       : wrapped(one_line(sentence), kTerminalWidth) + "\n";
}

void Page::paragraph(const std::vector<std::string>& sentences) {
  if (!sentences.empty()) text_ += "\n";
  for (const std::string& sentence : sentences) line(sentence);
}

void Page::list(const std::string& title, const std::vector<std::string>& items) {
  if (items.empty()) return;
  const bool markdown = markup_ == Markup::markdown;
  text_ += markdown ? "\n**" + markdown_escaped(title) + "**\n\n"
                    : "\n" + shortened(one_line(title), kTerminalWidth - 1) + ":\n";
  for (const std::string& item : items)
    text_ +=
        (markdown ? "- " + markdown_escaped(item) : "  " + wrapped(one_line(item), kTerminalWidth - 2, "    ")) + "\n";
}

void Page::witness(const Witness& witness) {
  text_ += "\n";
  // An indent makes a code block in Markdown, which no text inside it can end.
  for (const std::string& line : witness_lines(witness, kTerminalWidth - 4)) text_ += "    " + line + "\n";
}

void Page::grid(const Grid& grid) {
  text_ += "\n" + (markup_ == Markup::markdown ? grid.as_markdown() : grid.as_text(markup_ == Markup::colour));
}

}  // namespace stockbench
