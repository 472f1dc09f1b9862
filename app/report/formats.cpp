// A document as text. Names come from users, so each format keeps them from acting as markup.
#include <algorithm>
#include <cctype>
#include <map>

#include "core/text.hpp"
#include "files/names.hpp"
#include "report/document.hpp"
#include "report/heatmap.hpp"
#include "report/templates.hpp"

namespace halfpixel::report {
namespace {

using files::printable;
using Escape = std::string (*)(std::string_view);

std::string for_html(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      default: result += c;
    }
  }
  return result;
}

std::string for_markdown(std::string_view raw) {
  const std::string text = for_html(raw);
  const auto is_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_markup = std::string_view("\\`*[]|~$#@").find(c) != std::string_view::npos;
    const bool emphasises = c == '_' && !(is_word(at - 1) && is_word(at + 1));
    const bool links = text.compare(at, 3, "://") == 0 || (c == '.' && result.ends_with("www"));
    const bool starts_block = at == 0 && (c == '-' || c == '+');
    if (is_markup || emphasises || links || starts_block) result += '\\';
    result += c;
  }
  return result;
}

std::string for_csv(std::string_view raw) {
  std::string text = printable(raw);
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@", first) == first) text.insert(0, "'");
  // Some spreadsheets split at semicolons, which would start a new cell inside a bare one.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

/// Replaces each {{name}} in one pass, so that a value is never read as a template.
std::string filled(std::string_view text, const std::map<std::string_view, std::string>& values) {
  std::string result;
  for (std::size_t open = 0; (open = text.find("{{")) != std::string_view::npos;) {
    const std::size_t close = text.find("}}", open);
    result += text.substr(0, open);
    result += values.at(text.substr(open + 2, close - open - 2));
    text.remove_prefix(close + 2);
  }
  return result += text;
}

/// The columns that people see, escaped. The first row holds the headings.
struct Shown {
  std::vector<std::vector<std::string>> rows;
  std::vector<bool> is_numeric;
};

Shown shown(const Table& table, Escape escape) {
  Shown result{std::vector<std::vector<std::string>>(table.rows.size() + 1)};
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].heading.empty()) continue;
    result.rows[0].push_back(escape(table.columns[column].heading));
    bool is_numeric = false;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const Cell cell = column < table.rows[row].size() ? table.rows[row][column] : Cell();
      is_numeric = is_numeric || cell.number;
      result.rows[row + 1].push_back(cell.number ? cell.text : escape(cell.text));
    }
    result.is_numeric.push_back(is_numeric);
  }
  return result;
}

std::string paragraphs(const std::vector<std::string>& notes, std::string_view before,
                       Escape escape, std::string_view after) {
  std::string text;
  for (const std::string& note : notes) text += concat(before, escape(note), after);
  return text;
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xc0) != 0x80; });
}

std::string terminal_table(const Table& table) {
  const auto [rows, is_numeric] = shown(table, printable);
  std::vector<std::size_t> widths(is_numeric.size());
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], width_of(row[k]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t k = 0; k < row.size(); ++k) {
      const std::string padding(widths[k] - width_of(row[k]), ' ');
      line += "  " + (is_numeric[k] ? padding + row[k] : row[k] + padding);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string markdown_table(const Table& table) {
  auto [rows, is_numeric] = shown(table, for_markdown);
  std::vector<std::string> rule;
  rule.reserve(is_numeric.size());
  for (const bool right : is_numeric) rule.emplace_back(right ? "--:" : "---");
  rows.insert(rows.begin() + 1, rule);
  std::string text;
  for (const auto& row : rows) text += concat("| ", join(row, " | "), " |\n");
  return text;
}

std::string html_snippet(std::string_view caption, const std::string& text) {
  if (text.empty()) return {};
  return concat("<div class=\"snippet\"><span>", caption, "</span><code>", for_html(text),
                "</code><button type=\"button\" class=\"copy\">Copy</button></div>");
}

std::string html_table(const Table& table) {
  const auto [rows, is_numeric] = shown(table, for_html);
  // The first column of words names the row, and stays in view while the others scroll.
  const auto name =
      static_cast<std::size_t>(std::ranges::find(is_numeric, false) - is_numeric.begin());
  std::string text = "<div class=\"scrolls\" tabindex=\"0\"><table class=\"figures\">\n";
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const std::string_view tag = at == 0 ? "th" : "td";
    const Reproduction how =
        at > 0 && at <= table.reproductions.size() ? table.reproductions[at - 1] : Reproduction{};
    text += "<tr>";
    for (std::size_t k = 0; k < rows[at].size(); ++k) {
      const std::string_view kind = k == name       ? " class=\"name\""
                                    : is_numeric[k] ? " class=\"number\""
                                                    : "";
      const bool opens = k == name && !how.command.empty();
      text += concat("<", tag, kind, ">",
                     opens ? "<button type=\"button\" aria-expanded=\"false\" title=\"Show how to "
                             "reproduce it\">"
                           : "",
                     rows[at][k], opens ? "</button>" : "", "</", tag, ">");
    }
    text += "</tr>\n";
    if (how.command.empty()) continue;
    text +=
        concat("<tr class=\"how\" data-label=\"", for_html(how.label), "\" hidden><td colspan=\"",
               rows[at].size(), "\"><div>", html_snippet("Shell", how.command),
               html_snippet("Framework", how.code), "</div></td></tr>\n");
  }
  return text + "</table></div>\n";
}

std::string html_headline(const std::string& finding, const std::vector<std::string>& notes) {
  return concat("<h1>", for_html(finding), "</h1>\n", paragraphs(notes, "<p>", for_html, "</p>\n"));
}

std::string html_thumbnail(const Thumbnail& thumbnail) {
  const auto& [name, width, height, picture, overlay, marks] = thumbnail;
  const auto image = [&](std::string_view kind, std::string_view type, const std::string& file) {
    return concat("<image class=\"", kind, "\" width=\"", width, "\" height=\"", height,
                  "\" preserveAspectRatio=\"none\" href=\"data:image/", type, ";base64,",
                  files::to_base64(file), "\"/>");
  };
  const double letters = static_cast<double>(std::max(width, height)) / 26;
  std::string text =
      concat("<figure><svg role=\"img\" aria-label=\"", for_html(name), "\" viewBox=\"0 0 ", width,
             " ", height, "\" font-size=\"", letters, "\">", image("picture", "jpeg", picture),
             image("mask", "png", overlay));
  for (const auto& [label, color, lines, dots, corner] : marks) {
    text += concat("<g class=\"mark\" color=\"", color, "\"><path d=\"", lines,
                   "\"/><path class=\"dots\" d=\"", dots, "\"/>");
    if (!lines.empty()) {
      text += concat("<text x=\"", corner[0], "\" y=\"", corner[1], "\" dx=\".25em\" dy=\"1em\">",
                     for_html(label), "</text>");
    }
    text += "</g>";
  }
  return concat(text, "</svg><figcaption>", for_html(name), " <span>", width, "x", height,
                "</span></figcaption></figure>\n");
}

std::string html_contact_sheet(const std::vector<Thumbnail>& thumbnails) {
  if (thumbnails.empty()) return {};
  std::string text = R"(<section id="samples" class="card">
<h2>Samples as they were written</h2>
<p>A mask or a box that is off its object here is off in the data set too.</p>
<input id="show-masks" type="checkbox" checked> <label for="show-masks">Masks</label>
<input id="show-marks" type="checkbox" checked> <label for="show-marks">Annotations</label>
<div class="sheet">
)";
  for (const Thumbnail& thumbnail : thumbnails) text += html_thumbnail(thumbnail);
  return text + "</div></section>\n";
}

/// JSON has "<" only inside strings, where it could close the script element.
void append_for_script(std::string& text, std::string_view json) {
  for (std::size_t at = 0; (at = json.find('<')) != std::string_view::npos;) {
    text.append(json.substr(0, at)).append("\\u003c");
    json.remove_prefix(at + 1);
  }
  text += json;
}

}  // namespace

std::string terminal_text(const Document& document) {
  const std::string finding = concat("\n", printable(document.finding), "\n",
                                     paragraphs(document.notes, "", printable, "\n"));
  std::string text = concat(printable(document.title), "\n");
  if (document.leads_with_finding) text += finding;
  for (const Table& table : document.tables) {
    text += concat("\n", printable(table.title), "\n", terminal_table(table),
                   paragraphs(table.notes, "  ", printable, "\n"));
  }
  if (!document.footnotes.empty())
    text += "\n" + paragraphs(document.footnotes, "", printable, "\n");
  return document.leads_with_finding ? text : text + finding;
}

std::string csv_text(const Document& document) {
  std::string text;
  for (const Table& table : document.tables) {
    if (!table.in_csv) continue;
    const auto line_of = [&](const auto& field_at) {
      std::vector<std::string> fields;
      for (std::size_t k = 0; k < table.columns.size(); ++k) {
        if (!table.columns[k].key.empty()) fields.push_back(field_at(k));
      }
      return join(fields, ",") + "\n";
    };
    if (text.empty()) text = line_of([&](std::size_t k) { return table.columns[k].key; });
    for (const auto& row : table.rows) {
      text += line_of([&](std::size_t k) {
        const Cell cell = k < row.size() ? row[k] : Cell();
        return cell.number ? to_text(*cell.number) : for_csv(cell.text);
      });
    }
  }
  return text;
}

std::string markdown_text(const Document& document) {
  std::string tables;
  for (const Table& table : document.tables) {
    tables += concat("\n### ", for_markdown(table.title), "\n\n", markdown_table(table),
                     paragraphs(table.notes, "\n", for_markdown, "\n"));
  }
  return filled(templates::markdown,
                {{"title", for_markdown(document.title)},
                 {"finding", for_markdown(document.finding)},
                 {"notes", paragraphs(document.notes, "\n", for_markdown, "\n")},
                 {"tables", tables},
                 {"footnotes", paragraphs(document.footnotes, "\n", for_markdown, "\n")}});
}

std::string html_text(const Document& document) {
  std::string tables;
  for (const Table& table : document.tables) {
    tables += concat("<section class=\"card\" data-scene=\"", for_html(table.scene), "\"><h2>",
                     for_html(table.title), "</h2>\n", html_table(table),
                     paragraphs(table.notes, "<p>", for_html, "</p>\n"), "</section>\n");
  }
  std::string headlines;
  for (const auto& [scene, finding, notes] : document.headlines) {
    headlines += concat("<template data-scene=\"", for_html(scene), "\">",
                        html_headline(finding, notes), "</template>\n");
  }
  const std::map<std::string_view, std::string> values{
      {"title", for_html(document.title)},
      {"headline", html_headline(document.finding, document.notes)},
      {"headlines", headlines},
      {"samples", html_contact_sheet(document.thumbnails)},
      {"tables", tables},
      {"footnotes", paragraphs(document.footnotes, "<p>", for_html, "</p>\n")},
      {"palette", join(heat_palette, ",")},
      {"style", std::string(templates::style)},
      {"script", std::string(templates::script)}};

  // The scenes are nearly all of the page, so they are copied only once.
  constexpr std::string_view gap = "{{scenes}}";
  const std::size_t at = templates::page.find(gap);
  std::string page = filled(templates::page.substr(0, at), values);
  const std::string end = filled(templates::page.substr(at + gap.size()), values);
  std::size_t size = page.size() + end.size();
  for (const std::string& scene : document.scenes) size += scene.size() + 1024;
  page.reserve(size);
  for (const std::string& scene : document.scenes) {
    if (&scene != document.scenes.data()) page += ",\n";
    append_for_script(page, scene);
  }
  page += end;
  return page;
}

}  // namespace halfpixel::report
