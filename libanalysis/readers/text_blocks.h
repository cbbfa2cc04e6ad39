// text_blocks.h: walks a large text in blocks of whole lines, and gives back the memory of each once it is parsed.
#pragma once

#include <functional>
#include <string_view>

#include "model/load_options.h"
#include "support/error.h"
#include "support/input.h"

namespace proflens {

// Throws an Error that names the cause if `text` has its lines end in a carriage return alone.
void require_line_feeds(std::string_view text, std::string_view file);

class TextBlocks {
 public:
  TextBlocks(Input& input, const LoadOptions& options);

  // Each block ends with a line feed.
  void for_each_block(const std::function<void(std::string_view)>& parse) const;
  // Each line that has a line feed, without its ending.
  template <class Parse>
  void for_each_line(Parse parse) const {
    for_each_block([&](std::string_view block) {
      while (!block.empty()) parse(take_line(block));
    });
  }
  // What follows the last line feed: the end of a file typed without one, or of a file that was cut.
  [[nodiscard]] std::string_view unended_line() const { return text_.substr(ended_size_); }

  // An error about the line that `place` points into. A place outside the text stands for the last line.
  [[nodiscard]] Error error_at(const char* place, std::string_view cause) const;

  // Removes the first line from `text`, and returns it without its ending.
  static std::string_view take_line(std::string_view& text) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    while (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

 private:
  const Input& input_;
  const LoadOptions& options_;
  std::string_view text_;
  std::size_t ended_size_;
};

}  // namespace proflens
