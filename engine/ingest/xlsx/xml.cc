#include "engine/ingest/xlsx/xml.h"

#include <array>
#include <new>
#include <orcus/sax_parser.hpp>
#include <string_view>
#include <type_traits>

#include "engine/ingest/bad_input.h"
#include "engine/ingest/xlsx/limits.h"

namespace maitre::xlsx {
namespace {

absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

// A handler can stop Orcus only by throwing, so this one throws its absl::Status.
class Handler : public orcus::sax_handler {
 public:
  explicit Handler(VisitElement visit) : visit_(visit) {}

  bool finished() const { return finished_; }

  // Orcus reports an element's attributes before the element.
  void attribute(const orcus::sax::parser_attribute& found) {
    attributes_.emplace_back(View(found.name), found.value);
  }

  void end_declaration(std::string_view) { attributes_.clear(); }

  void start_element(const orcus::sax::parser_element& tag) {
    if (depth_ == kMaxXmlDepth) {
      throw BadInput("its XML is nested deeper than the limit of ", kMaxXmlDepth, " levels");
    }
    Element& element = open_[++depth_];
    element.name = View(tag.name);
    element.parent = &open_[depth_ - 1];
    element.attributes.swap(attributes_);
    element.text.clear();
    attributes_.clear();
  }

  void characters(std::string_view text, bool /*transient*/) { open_[depth_].text += text; }

  void end_element(const orcus::sax::parser_element& tag) {
    if (depth_ == 0 || open_[depth_].name != View(tag.name)) {
      throw Damaged("its XML has tags that do not match");
    }
    if (const absl::Status visited = visit_(open_[depth_]); !visited.ok()) {
      throw absl::Status(visited);
    }
    finished_ = --depth_ == 0;
  }

 private:
  VisitElement visit_;
  std::array<Element, kMaxXmlDepth + 1> open_;
  size_t depth_ = 0;
  std::vector<std::pair<absl::string_view, std::string>> attributes_;
  bool finished_ = false;
};

// Orcus 0.17 takes a pointer and a size, and later versions take a view.
template <typename Parser = orcus::sax_parser<Handler>>
void Parse(const std::string& xml, Handler& handler) {
  if constexpr (std::is_constructible_v<Parser, std::string_view, Handler&>) {
    Parser(xml, handler).parse();
  } else {
    Parser(xml.data(), xml.size(), handler).parse();
  }
}

}  // namespace

absl::string_view Element::Attribute(absl::string_view attribute) const {
  for (const auto& [key, value] : attributes) {
    if (key == attribute) return value;
  }
  return {};
}

bool Element::Flag(absl::string_view attribute) const {
  const absl::string_view value = Attribute(attribute);
  return value == "1" || value == "true";
}

absl::Status ReadXml(const std::string& xml, VisitElement visit) try {
  Handler handler(visit);
  Parse(xml, handler);
  return handler.finished() ? absl::OkStatus() : Damaged("its XML is cut off");
} catch (const absl::Status& stopped) {
  return stopped;
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception&) {
  return Damaged("its XML is malformed");
}

absl::Status Damaged(absl::string_view cause) {
  return BadInput("the workbook is damaged, as ", cause,
                  "; open it in a spreadsheet, and save it again as .xlsx or CSV");
}

}  // namespace maitre::xlsx
