#include "jit/ir/printer.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "vm/engine/arithmetic.h"

namespace forthsight::jit {
namespace {

const char* StackName(int stack) {
  return stack == vm::kDataStack     ? "data"
         : stack == vm::kReturnStack ? "return"
         : stack == vm::kFloatStack  ? "float"
                                     : "locals";
}

class Printer {
 public:
  Printer(const Function& function, const Names& names, bool with_exits)
      : function_(function),
        names_(names),
        with_exits_(with_exits),
        numbers_(function.values.size()),
        block_numbers_(function.blocks.size()) {
    int values = 0;
    int blocks = 0;
    for (size_t index = 0; index < function.blocks.size(); ++index) {
      const Block& block = function.blocks[index];
      if (!block.code.empty()) block_numbers_[index] = blocks++;
      for (const Phi& phi : block.phis) numbers_[phi.value] = ++values;
      for (const ValueId id : block.code) {
        if (function[id].Is(kGives)) numbers_[id] = ++values;
      }
    }
  }

  std::string Text() const {
    std::string text;
    for (size_t index = 0; index < function_.blocks.size(); ++index) {
      const Block& block = function_.blocks[index];
      if (block.code.empty()) continue;
      absl::StrAppend(&text, Label(static_cast<int>(index)), ":\n");
      for (const Phi& phi : block.phis) {
        std::vector<std::string> inputs;
        for (size_t nth = 0; nth < phi.inputs.size(); ++nth) {
          inputs.push_back(absl::StrCat(Label(block.predecessors[nth]), " ",
                                        Operand(phi.inputs[nth])));
        }
        absl::StrAppend(&text, "  ", Operand(phi.value), " = phi ",
                        absl::StrJoin(inputs, ", "), "\n");
      }
      for (const ValueId id : block.code) {
        const Value& value = function_[id];
        absl::StrAppend(
            &text, "  ", value.Is(kGives) ? Operand(id) + " = " : "",
            Instruction(value), Targets(value, block),
            with_exits_ && value.exit >= 0 ? ExitOf(value) : "", "\n");
      }
    }
    return text;
  }

 private:
  std::string Label(int block) const {
    return absl::StrCat("b", block_numbers_[block]);
  }

  std::string Operand(ValueId id) const {
    const Value& value = function_[id];
    if (value.deferred) return absl::StrCat("(", Instruction(value), ")");
    if (value.op != Opcode::kConstant) {
      return absl::StrCat(value.is_float ? "f" : "v", numbers_[id]);
    }
    return value.is_float ? absl::StrCat(vm::Real(value.number), "e")
                          : names_.constant(value.number);
  }

  std::string Address(const Value& value) const {
    std::vector<std::string> terms;
    if (value.a != kNoValue) terms.push_back(Operand(value.a));
    if (value.shift != 0) absl::StrAppend(&terms[0], "*", 1 << value.shift);
    if (value.number != 0 || terms.empty()) {
      terms.push_back(names_.constant(value.number));
    }
    return absl::StrCat("[", absl::StrJoin(terms, " + "), "]");
  }

  std::string Instruction(const Value& value) const {
    std::vector<std::string> parts;
    if (value.Is(kOnStack)) parts.emplace_back(StackName(value.stack));
    if (value.Is(kNumbered)) parts.push_back(absl::StrCat(value.number));
    if (value.Is(kAtSite)) {
      parts.push_back(names_.site(static_cast<vm::SiteId>(value.number)));
    }
    if (value.Is(kTallies))
      parts.push_back(
          absl::StrCat("(", value.events, ", ", value.decisions, ")"));
    if (value.Is(kAddresses)) {
      parts.push_back(Address(value));
    } else if (value.a != kNoValue) {
      parts.push_back(Operand(value.a));
    }
    if (value.Is(kTests)) parts.emplace_back(Traits(value.condition).text);
    for (const ValueId operand : {value.b, value.c}) {
      if (operand != kNoValue) parts.push_back(Operand(operand));
    }
    parts.emplace(parts.begin(), Traits(value.op).text);
    parts[0] += Traits(value.width).text;
    return absl::StrJoin(parts, " ");
  }

  std::string Targets(const Value& value, const Block& block) const {
    if (!value.Is(kEnds) || block.successors.empty()) return "";
    if (block.successors.size() == 1) return " " + Label(block.successors[0]);
    return absl::StrCat(" then ", Label(block.successors[1]), " else ",
                        Label(block.successors[0]));
  }

  std::string ExitOf(const Value& value) const {
    std::string text = "  -> " + names_.site(function_.exits[value.exit].site);
    for (const PendingItem& item : function_.ItemsOf(value)) {
      absl::StrAppend(&text, " ", StackName(item.stack), "[", item.position,
                      "]=", Operand(item.value));
    }
    return text;
  }

  const Function& function_;
  const Names& names_;
  const bool with_exits_;
  std::vector<int> numbers_;
  std::vector<int> block_numbers_;
};

}  // namespace

std::string Print(const Function& function, const Names& names,
                  bool with_exits) {
  return Printer(function, names, with_exits).Text();
}

}  // namespace forthsight::jit
