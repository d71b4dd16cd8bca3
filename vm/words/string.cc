// String and its extensions, and gforth's words for strings. BLANK is beside
// FILL, in core.cc.

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "vm/vm.h"
#include "vm/words/word_sets.h"

namespace forthsight::vm {
namespace {

// ( from to u -- ) A byte at a time, so that an overlap repeats a pattern.
template <bool upwards>
void CopyBytes(Vm& vm) {
  const UCell length = vm.Pop();
  char* to = vm.memory().Bytes(vm.Pop(), length);
  const char* from = vm.memory().Bytes(vm.Pop(), length);
  if (static_cast<UCell>(upwards ? to - from : from - to) >= length) {
    std::memmove(to, from, length);
    return;
  }
  for (UCell i = 0; i < length; ++i) {
    const UCell at = upwards ? i : length - 1 - i;
    to[at] = from[at];
  }
}

// ( c-addr1 u1 c-addr2 u2 -- )
int PopAndCompare(Vm& vm) {
  const std::string_view right = vm.PopText();
  const int order = vm.PopText().compare(right);
  return order < 0 ? -1 : order > 0 ? 1 : 0;
}

// ( c-addr1 u1 c-addr2 u2 -- n )
void CompareIgnoringCase(Vm& vm) {
  const std::string_view right = vm.PopText();
  const std::string_view left = vm.PopText();
  const auto before = [](std::string_view a, std::string_view b) {
    return std::lexicographical_compare(
        a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) {
          return static_cast<uint8_t>(absl::ascii_toupper(x)) <
                 static_cast<uint8_t>(absl::ascii_toupper(y));
        });
  };
  vm.Push(before(left, right) ? -1 : before(right, left) ? 1 : 0);
}

// ( c-addr1 u1 -- c-addr2 u2 ) Drops as many bytes from the front as `count`
// says of the text. An empty string keeps its address.
template <typename Count>
void DropFront(Vm& vm, const Count& count) {
  const UCell length = vm.Pop();
  const Address address = vm.Pop();
  const UCell dropped =
      std::min(count(vm.memory().Text(address, length)), length);
  vm.PushUnsigned(address + dropped);
  vm.PushUnsigned(length - dropped);
}

// ( c-addr1 u1 c-addr2 u2 -- c-addr3 u3 flag )
void Search(Vm& vm) {
  const std::string_view wanted = vm.PopText();
  bool found = false;
  DropFront(vm, [&](std::string_view text) -> size_t {
    // Unlike string_view::find, this takes linear time.
    const void* at =
        memmem(text.data(), text.size(), wanted.data(), wanted.size());
    found = at != nullptr;
    return found ? static_cast<const char*>(at) - text.data() : 0;
  });
  vm.PushFlag(found);
}

// ( c-addr u1 -- c-addr u2 )
void DashTrailing(Vm& vm) {
  const UCell length = vm.Pop();
  const Address address = vm.Pop();
  vm.PushUnsigned(address);
  vm.PushUnsigned(vm.memory().Text(address, length).find_last_not_of(' ') + 1);
}

// ( c-addr u to -- ) Stores a counted string after `kept` bytes of the old one.
void Place(Vm& vm, Address to, UCell kept) {
  const std::string_view text = vm.PopText();
  vm.memory().Write(to + 1 + kept, text);
  vm.memory().Store<uint8_t>(to, kept + text.size());
}

constexpr Cell kSubstituteFailed = -78;
constexpr Cell kReplacesFailed = -79;

// The texts lie on the heap.
using Substitutions = std::map<std::string, std::string_view>;

std::string Folded(std::string_view name) {
  return absl::AsciiStrToLower({name.data(), name.size()});
}

// ( c-addr1 u1 c-addr2 u2 -- c-addr2 u3 n )
void Substitute(Vm& vm, const Substitutions& substitutions) {
  const UCell room = vm.Pop();
  const Address buffer = vm.Pop();
  const char* const destination = vm.memory().Bytes(buffer, room);
  std::string_view rest = vm.PopText();
  const bool in_place = !rest.empty() && rest.data() == destination;
  std::string result;
  Cell count = 0;
  while (!rest.empty() && result.size() <= room) {
    const size_t open = rest.find('%');
    const size_t close = open == rest.npos ? open : rest.find('%', open + 1);
    if (close == rest.npos) break;
    result += rest.substr(0, open);
    const std::string_view marked = rest.substr(open, close + 1 - open);
    const auto found =
        substitutions.find(Folded(marked.substr(1, marked.size() - 2)));
    if (marked == "%%") {
      result += '%';
    } else if (found == substitutions.end()) {
      result += marked;
    } else {
      result += found->second;
      ++count;
    }
    rest.remove_prefix(close + 1);
  }
  result += rest;
  const bool done = result.size() <= room && !in_place;
  if (done) vm.memory().Write(buffer, result);
  vm.PushUnsigned(buffer);
  vm.PushUnsigned(done ? result.size() : 0);
  vm.Push(done ? count : kSubstituteFailed);
}

// ( c-addr1 u1 c-addr2 -- c-addr2 u2 )
void Unescape(Vm& vm) {
  const Address buffer = vm.Pop();
  std::string result;
  for (const char character : vm.PopText()) {
    result.append(character == '%' ? 2 : 1, character);
  }
  vm.memory().Write(buffer, result);
  vm.PushUnsigned(buffer);
  vm.PushUnsigned(result.size());
}

void AddGforthStrings(WordSet& words) {
  words.Add("str=", [](Vm& vm) { vm.PushFlag(vm.PopText() == vm.PopText()); });
  words.Add("str<", [](Vm& vm) { vm.PushFlag(PopAndCompare(vm) < 0); });
  words.Add("capscompare", CompareIgnoringCase);
  words.Add("string-prefix?", [](Vm& vm) {
    const std::string_view prefix = vm.PopText();
    vm.PushFlag(vm.PopText().starts_with(prefix));
  });
  words.Add("string-suffix?", [](Vm& vm) {
    const std::string_view suffix = vm.PopText();
    vm.PushFlag(vm.PopText().ends_with(suffix));
  });
  words.Add("scan", [](Vm& vm) {
    const char wanted = static_cast<char>(vm.Pop());
    DropFront(vm, [=](std::string_view text) { return text.find(wanted); });
  });
  words.Add("skip", [](Vm& vm) {
    const char skipped = static_cast<char>(vm.Pop());
    DropFront(vm, [=](std::string_view text) {
      return text.find_first_not_of(skipped);
    });
  });
  words.Add("toupper", [](Vm& vm) {
    const Cell character = vm.Pop();
    vm.Push(character >= 'a' && character <= 'z' ? character - 'a' + 'A'
                                                 : character);
  });
  words.Add("place", [](Vm& vm) { Place(vm, vm.Pop(), 0); });
  words.Add("+place", [](Vm& vm) {
    const Address to = vm.Pop();
    Place(vm, to, vm.memory().Fetch<uint8_t>(to));
  });
  words.Add("string,", [](Vm& vm) { vm.memory().CommaCounted(vm.PopText()); });
  words.Alias("s,", "string,");
  words.Add(",\"",
            [](Vm& vm) { vm.memory().CommaCounted(vm.input().Parse('"')); });
  words.Add("s+", [](Vm& vm) {
    const std::string_view tail = vm.PopText();
    vm.PushText(vm.heap().Copy(std::string(vm.PopText()).append(tail)));
  });
  words.Add("newline", [](Vm& vm) { vm.PushTransient("\n"); });
}

}  // namespace

void AddString(WordSet& words) {
  words.Add("-trailing", DashTrailing);
  words.Add("cmove", CopyBytes<true>);
  words.Add("cmove>", CopyBytes<false>);
  words.Add("compare", [](Vm& vm) { vm.Push(PopAndCompare(vm)); });
  words.Add("search", Search);
  words.Compiling("sliteral", [](Vm& vm) {
    vm.compiler().EmitText(Runtime::kString, Op::kString, vm.PopText());
  });

  const auto substitutions = std::make_shared<Substitutions>();
  words.Add("replaces", [substitutions](Vm& vm) {
    const std::string_view name = vm.PopText();
    const std::string_view text = vm.PopText();
    if (name.size() > kMaxNameBytes || substitutions->size() == kMaxWords) {
      throw Throw{kReplacesFailed};
    }
    std::string_view& copy = (*substitutions)[Folded(name)];
    const std::string_view old = std::exchange(copy, vm.heap().Copy(text));
    if (old.data() != nullptr) vm.heap().Free(vm.memory().AddressOf(old));
  });
  words.Add("substitute",
            [substitutions](Vm& vm) { Substitute(vm, *substitutions); });
  words.Add("unescape", Unescape);
  AddGforthStrings(words);
}

}  // namespace forthsight::vm
