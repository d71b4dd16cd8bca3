#include "vm/text/input.h"

#include <algorithm>

namespace forthsight::vm {
namespace {

bool IsSpace(char c) { return static_cast<unsigned char>(c) <= ' '; }

}  // namespace

Input::Scope::Scope(Input& input, InputSource& source)
    : input_(input),
      to_in_(input.memory_.Fetch(kToInAddress)),
      blk_(input.memory_.Fetch(kBlkAddress)) {
  if (input.sources_.size() == kMaxNesting) throw Throw{kReturnStackOverflow};
  if (source.text.data() == nullptr) source.text = input.none_.text;
  input.sources_.push_back(&source);
  input.memory_.Store(kToInAddress, 0);
  input.memory_.Store(kBlkAddress, 0);
}

Input::Scope::~Scope() {
  input_.sources_.pop_back();
  input_.memory_.StoreVariable(kToInAddress, to_in_);
  input_.memory_.StoreVariable(kBlkAddress, blk_);
}

SourceLine Input::Where() const {
  for (auto it = sources_.rbegin(); it != sources_.rend(); ++it) {
    if ((*it)->at.source != kNoSource) return (*it)->at;
  }
  return {};
}

SourceId Input::AddSource(std::string_view path) {
  const auto id = static_cast<SourceId>(paths_.size());
  paths_.emplace_back(path);
  observer_.OnSource(id, path);
  return id;
}

Input::Position Input::Tell() {
  return {source().at, source().Tell(), memory_.Fetch(kToInAddress)};
}

bool Input::Seek(const Position& position) {
  InputSource& top = source();
  if (position.at.source != top.at.source ||
      !top.Seek(position.line_start, position.at.line)) {
    return false;
  }
  memory_.StoreVariable(kToInAddress, position.to_in);
  return true;
}

bool Input::Refill() {
  InputSource& top = source();
  if (!top.Refill()) {
    // As in gforth, a word that reads a file to its end has used the last line.
    if (top.id() > 0) Skip(top.text.size());
    return false;
  }
  top.word_start = top.word_length = 0;
  memory_.StoreVariable(kToInAddress, 0);
  return true;
}

std::string_view Input::Rest() {
  const std::string_view text = source().text;
  return text.substr(std::min<UCell>(memory_.Fetch(kToInAddress), text.size()));
}

void Input::Skip(size_t bytes) {
  const size_t size = source().text.size();
  const size_t start = size - Rest().size();
  memory_.StoreVariable(kToInAddress, Signed(std::min(start + bytes, size)));
}

std::string_view Input::ParseName() {
  const std::string_view rest = Rest();
  size_t start = 0;
  while (start < rest.size() && IsSpace(rest[start])) ++start;
  size_t end = start;
  while (end < rest.size() && !IsSpace(rest[end])) ++end;
  Skip(end + 1);
  return rest.substr(start, end - start);
}

std::string_view Input::Parse(char delimiter) {
  const std::string_view rest = Rest();
  const size_t end =
      delimiter == ' '
          ? std::find_if(rest.begin(), rest.end(), IsSpace) - rest.begin()
          : std::min(rest.find(delimiter), rest.size());
  Skip(end + 1);
  return rest.substr(0, end);
}

std::string_view Input::ParseRequiredName() {
  const std::string_view name = ParseName();
  if (name.empty()) throw Throw{kZeroLengthName};
  InputSource& top = source();
  top.word_start = name.data() - top.text.data();
  top.word_length = name.size();
  return name;
}

std::string_view Input::ParseNameAcrossLines() {
  for (;;) {
    const std::string_view name = ParseName();
    if (!name.empty() || !Refill()) return name;
  }
}

}  // namespace forthsight::vm
