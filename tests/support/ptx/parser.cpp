#include "tests/support/ptx/parser.h"

#include <set>

#include "tests/support/demangle.h"
#include "tests/support/ptx/instruction_set.h"
#include "tests/support/ptx/tokens.h"

namespace cmrf::ptx {
namespace {

constexpr int kDynamicSharedAlignment = 16;

// The name of a register for results that nobody wants.
constexpr std::string_view kSink = "_";

int rounded_up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

// Integers are written as in C. 0d and 0f start the bits of a double and of a float.
uint64_t bits_of_literal(std::string_view text) {
  return text.starts_with("0d") || text.starts_with("0f")
             ? std::stoull(std::string(text.substr(2)), nullptr, 16)
             : std::stoull(std::string(text), nullptr, 0);
}

class Parser {
 public:
  Parser(std::string_view source, const Module& module) : tokens_(source), module_(module) {
    for (const std::string_view name : kSpecialRegisters) {
      registers_.emplace(name, registers_.size());
    }
    declared_registers_.insert(kSink);
  }

  Kernel parse() && {
    kernel_.name = demangled(std::string(tokens_.take()));
    kernel_.is_from_cub = kernel_.name.starts_with("void cub::");
    parse_parameters();
    parse_launch_bounds();
    for (int depth = 1; depth > 0;) {
      if (tokens_.take_if("{")) {
        ++depth;
      } else if (tokens_.take_if("}")) {
        --depth;
      } else {
        parse_statement();
      }
    }
    for (const auto& [branch, label] : branches_) {
      kernel_.code[branch].target = labels_.at(label);
    }
    kernel_.num_registers = static_cast<int>(registers_.size());
    return std::move(kernel_);
  }

 private:
  void parse_parameters() {
    tokens_.expect("(");
    while (!tokens_.take_if(")")) {
      tokens_.expect(".param");
      kernel_.parameters.push_back(parse_variable(kernel_.parameter_bytes));
      tokens_.take_if(",");
    }
  }

  void parse_launch_bounds() {
    while (!tokens_.take_if("{")) {
      if (tokens_.take_if(".maxntid")) {
        kernel_.most_block_threads = tokens_.take_integer();
        while (tokens_.take_if(",")) {
          kernel_.most_block_threads *= tokens_.take_integer();
        }
      } else {
        tokens_.expect(".minnctapersm");
        kernel_.blocks_per_multiprocessor = tokens_.take_integer();
      }
    }
  }

  // [.align N] .TYPE NAME [[COUNT]]. Places it after the `used` bytes of its space.
  Parameter parse_variable(int& used) {
    const int stated_alignment = tokens_.take_if(".align") ? tokens_.take_integer() : 0;
    int bytes = std::stoi(std::string(tokens_.take().substr(2))) / 8;
    const int offset = rounded_up(used, std::max(stated_alignment, bytes));
    variables_[tokens_.take()] = offset;
    if (tokens_.take_if("[")) {
      bytes *= tokens_.take_integer();
      tokens_.expect("]");
    }
    used = offset + bytes;
    return {offset, bytes};
  }

  void parse_statement() {
    if (tokens_.take_if(".loc")) {
      file_ = module_.file(tokens_.take_integer());
      line_ = tokens_.take_integer();
      tokens_.take_line();
    } else if (tokens_.take_if(".pragma")) {
      tokens_.take_line();
    } else if (tokens_.take_if(".reg")) {
      // %r<12> declares %r0 to %r11. The other words, such as the type, name no register.
      while (!tokens_.take_if(";")) {
        declared_registers_.insert(tokens_.take());
      }
    } else if (tokens_.take_if(".shared")) {
      parse_variable(kernel_.static_shared_bytes);
      tokens_.expect(";");
    } else if (tokens_.take_if(".local")) {
      parse_variable(kernel_.local_bytes);
      tokens_.expect(";");
    } else {
      parse_label_or_instruction();
    }
  }

  void parse_label_or_instruction() {
    const bool is_guarded = tokens_.take_if("@");
    const bool guard_is_negated = is_guarded && tokens_.take_if("!");
    const Operand guard = is_guarded ? operand_named(tokens_.take()) : 0;
    const std::string_view word = tokens_.take();
    if (tokens_.take_if(":")) {
      if (!labels_.emplace(word, kernel_.code.size()).second) {
        refuse("repeated label", word);
      }
      return;
    }
    Instruction instruction = parse_instruction(word);
    instruction.is_guarded = is_guarded;
    instruction.guard_is_negated = guard_is_negated;
    instruction.guard = guard;
    instruction.file = file_;
    instruction.line = line_;
    kernel_.code.push_back(instruction);
  }

  Instruction parse_instruction(std::string_view mnemonic) {
    Instruction instruction = known_instruction(mnemonic);
    if (instruction.flow == Flow::kBranch) {
      branches_.emplace_back(kernel_.code.size(), tokens_.take());
      tokens_.expect(";");
      return instruction;
    }
    const bool starts_with_list = tokens_.peek() == "{";
    int32_t offset = 0;
    std::vector<Operand> operands = parse_operands(offset);
    if (mnemonic == "mov.b64" && operands.size() == 3) {
      instruction = known_instruction(starts_with_list ? "unpack.b64" : "pack.b64");
    } else if (mnemonic.starts_with("shfl") && operands.size() + 1 == instruction.num_operands) {
      operands.insert(operands.begin() + 1,
                      operand_named(kSink));  // Its second result is optional.
    }
    if (operands.size() != instruction.num_operands) {
      refuse("unknown form of the instruction", mnemonic);
    }
    std::ranges::copy(operands, instruction.operands.begin());
    instruction.offset = offset;
    return instruction;
  }

  // The mnemonic says which operands are lists and which is an address, so brackets can be skipped.
  std::vector<Operand> parse_operands(int32_t& offset) {
    std::vector<Operand> operands;
    for (std::string_view token = tokens_.take(); token != ";"; token = tokens_.take()) {
      if (token == "+") {
        offset = tokens_.take_integer();
      } else if (token.find_first_of(",|{}[]") == std::string_view::npos) {
        operands.push_back(operand_named(token));
      }
    }
    return operands;
  }

  const Instruction& known_instruction(std::string_view mnemonic) const {
    const auto found = instruction_set().find(std::string(mnemonic));
    if (found == instruction_set().end()) {
      refuse("unknown instruction", mnemonic);
    }
    return found->second;
  }

  Operand operand_named(std::string_view name) {
    if (std::isdigit(name[0]) != 0 || name[0] == '-') {
      return constant(bits_of_literal(name));
    }
    if (const auto variable = variables_.find(name); variable != variables_.end()) {
      return constant(variable->second);
    }
    if (module_.is_dynamic_shared_memory(name)) {
      kernel_.static_shared_bytes =
          rounded_up(kernel_.static_shared_bytes, kDynamicSharedAlignment);
      return constant(kernel_.static_shared_bytes);
    }
    const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
    if (!registers_.contains(name) && !declared_registers_.contains(name) &&
        !declared_registers_.contains(family)) {
      refuse("unknown operand", name);
    }
    return registers_.emplace(name, registers_.size()).first->second;
  }

  Operand constant(uint64_t bits) {
    const auto [entry, is_new] = constants_.emplace(bits, kernel_.constants.size());
    if (is_new) {
      kernel_.constants.emplace_back().fill(bits);
    }
    return ~entry->second;
  }

  [[noreturn]] void refuse(const char* problem, std::string_view word) const {
    fault(problem, " `", word, "` at ", file_, ":", line_, ", in ", kernel_.name,
          ". The interpreter in tests/support/ptx has to be taught it");
  }

  Tokens tokens_;
  const Module& module_;
  Kernel kernel_;
  std::string_view file_ = "unknown";
  int line_ = 0;

  std::set<std::string_view> declared_registers_;
  std::unordered_map<std::string_view, Operand> registers_;  // those that are used
  std::unordered_map<std::string_view, int> variables_;      // their offsets in their spaces
  std::unordered_map<uint64_t, int> constants_;
  std::unordered_map<std::string_view, int> labels_;
  std::vector<std::pair<size_t, std::string_view>> branches_;  // each with its label
};

}  // namespace

Kernel parse_kernel(std::string_view source, const Module& module) {
  return Parser(source, module).parse();
}

}  // namespace cmrf::ptx
