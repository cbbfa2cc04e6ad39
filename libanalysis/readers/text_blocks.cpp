#include "readers/text_blocks.h"

#include <algorithm>

#include "support/text.h"

namespace proflens {

void require_line_feeds(std::string_view text, std::string_view file) {
  if (!contains(text, "\n") && contains(trim(text), "\r") && text.find('\0') == std::string_view::npos) {
    throw error_at_line(file, 1, "its lines end in a carriage return alone. Convert it with `tr '\\r' '\\n'`");
  }
}

TextBlocks::TextBlocks(Input& input, const LoadOptions& options)
    : input_(input), options_(options), text_(input.text()), ended_size_(text_.rfind('\n') + 1) {
  require_line_feeds(text_, input.name());
}

void TextBlocks::for_each_block(const std::function<void(std::string_view)>& parse) const {
  constexpr std::size_t block_size = 4 << 20;
  for (std::size_t start = 0; start < ended_size_;) {
    options_.report("Reading", static_cast<double>(start) / static_cast<double>(ended_size_));
    const std::size_t end = std::min(text_.find('\n', start + block_size), ended_size_ - 1) + 1;
    const std::string_view block = text_.substr(start, end - start);
    parse(block);
    input_.release(as_bytes(block));
    start = end;
  }
}

Error TextBlocks::error_at(const char* place, std::string_view cause) const {
  const char* const end = text_.data() + text_.size();
  if (std::less()(place, text_.data()) || std::less()(end, place)) place = end;
  return error_at_line(input_.name(), 1 + std::ranges::count(text_.substr(0, place - text_.data()), '\n'), cause);
}

}  // namespace proflens
