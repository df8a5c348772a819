#include "csrc/io/stored_formula.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "csrc/base/text.h"
#include "csrc/compile/given_circuit.h"

namespace cmrf {
namespace {

constexpr int64_t kMaxNameBytes = int64_t{1} << 30;

enum Header : uint8_t { kVersion, kChecksum, kNumHidden, kHeaderSize };

void require_intact(bool condition, const char* what) {
  require(condition, "the stored constraints are damaged: ", what);
}

template <class T>
void write_section(std::vector<int32_t>& body, const std::vector<T>& values) {
  const size_t words = values.size() * (sizeof(T) / sizeof(int32_t));
  body.push_back(static_cast<int32_t>(words));
  body.resize(body.size() + words);
  std::ranges::copy(std::as_bytes(std::span(values)),
                    std::as_writable_bytes(std::span(body).last(words)).begin());
}

template <class T>
std::vector<T> read_section(std::span<const int32_t>& body) {
  constexpr int kWordsEach = sizeof(T) / sizeof(int32_t);
  require_intact(
      !body.empty() && body[0] >= 0 && body[0] < std::ssize(body) && body[0] % kWordsEach == 0,
      "a section has a wrong length");
  std::vector<T> values(body[0] / kWordsEach);
  std::ranges::copy(std::as_bytes(body.subspan(1, body[0])),
                    std::as_writable_bytes(std::span(values)).begin());
  body = body.subspan(1 + body[0]);
  return values;
}

Ragged checked_clauses(std::span<const int32_t> begin, std::vector<Literal> literals,
                       int num_vars) {
  require_intact(!begin.empty() && begin.front() == 0 && begin.back() == std::ssize(literals) &&
                     std::ranges::is_sorted(begin),
                 "the clauses' bounds are out of order");
  require_intact(
      std::ranges::all_of(literals, [&](Literal l) { return l >= 0 && variable_of(l) < num_vars; }),
      "a literal is out of range");
  check_size(num_vars, std::ssize(begin) - 1, std::ssize(literals));
  return {{begin.begin(), begin.end()}, std::move(literals)};
}

// Zeros fill the last word.
std::vector<int32_t> packed(const std::string& text) {
  require(std::ssize(text) <= kMaxNameBytes, "the names are past the limit of ", kMaxNameBytes,
          " bytes");
  std::vector<int32_t> words((text.size() + sizeof(int32_t) - 1) / sizeof(int32_t));
  std::ranges::copy(text, reinterpret_cast<char*>(words.data()));
  return words;
}

std::string_view text_of(const std::vector<int32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(int32_t)};
}

std::vector<std::string> unpacked(const std::vector<int32_t>& words, int num_vars) {
  if (words.empty()) {
    return {};
  }
  std::string_view text = text_of(words);
  require_intact(num_vars > 0 && std::ranges::count(text, '\n') == num_vars,
                 "the names do not fit the variables");
  std::vector<std::string> names(num_vars);
  for (std::string& name : names) {
    name = text.substr(0, text.find('\n'));
    text.remove_prefix(name.size() + 1);
  }
  return names;
}

template <class AnyCircuit>
auto sections_of(AnyCircuit& circuit) {
  return std::array{&circuit.branch_begin, &circuit.literals.begin, &circuit.literals.items,
                    &circuit.children.begin, &circuit.children.items};
}

int32_t first_version_for(const Formula& formula) {
  if (formula.multiplier.log != 0 || is_stated_by_circuit(formula)) {
    return 3;
  }
  return formula.names.empty() ? 1 : 2;
}

void write_multiplier(std::vector<int32_t>& body, const Multiplier& multiplier) {
  const std::optional<WholeNumber>& whole = multiplier.whole;
  write_section(body, std::vector{multiplier.log});
  write_section(body, whole ? std::vector{whole->doublings} : std::vector<int64_t>());
  write_section(body, packed(whole ? whole->digits : ""));
}

Multiplier read_multiplier(std::span<const int32_t>& body) {
  const auto log = read_section<double>(body);
  const auto doublings = read_section<int64_t>(body);
  std::string digits(text_of(read_section<int32_t>(body)));
  digits.erase(digits.find_last_not_of('\0') + 1);
  require_intact(log.size() == 1 && std::isfinite(log[0]), "the multiplier is not one number");
  if (doublings.empty() && digits.empty()) {
    return log[0] == 0 ? Multiplier{} : Multiplier{log[0], std::nullopt};
  }
  require_intact(doublings.size() == 1 && doublings[0] >= 0 && doublings[0] <= kMaxVariables &&
                     !digits.empty() && digits.find_first_not_of("0123456789") == std::string::npos,
                 "the multiplier's digits are no whole number");
  return log[0] == 0 ? Multiplier{} : Multiplier{log[0], WholeNumber{digits, doublings[0]}};
}

}  // namespace

// FNV-1a over whole words. Each step is a bijection, so a change of any one word shows.
int32_t checksum(const StoredFormulaView& arrays) {
  uint32_t hash = 0x811C9DC5U;
  for (int index = 0; index < kStoredArrays; ++index) {
    for (const int32_t word : arrays[index].subspan(index == kBody ? kChecksum + 1 : 0)) {
      hash = (hash ^ static_cast<uint32_t>(word)) * 0x01000193U;
      hash ^= hash >> 15U;
    }
  }
  return static_cast<int32_t>(hash);
}

StoredFormula store(const Formula& formula) {
  const int32_t version = first_version_for(formula);
  StoredFormula arrays{std::vector<int32_t>{version, 0, formula.num_hidden}, formula.file_numbers,
                       formula.clauses.begin, formula.soft_clauses.begin};
  if (formula.file_numbers.empty()) {
    arrays[kVariableNumbers].resize(formula.num_vars);
    std::iota(arrays[kVariableNumbers].begin(), arrays[kVariableNumbers].end(), 1);
  }
  std::vector<int32_t>& body = arrays[kBody];
  write_section(body, formula.clauses.items);
  write_section(body, formula.soft_clauses.items);
  write_section(body, formula.log_weights);
  if (version >= 2) {
    write_section(body, packed(formula.names.empty() ? "" : name_list(formula)));
  }
  if (version >= 3) {
    write_multiplier(body, formula.multiplier);
  }
  if (formula.circuit) {
    for (const auto* section : sections_of(*formula.circuit)) {
      write_section(body, *section);
    }
  }
  body[kChecksum] = checksum({arrays[0], arrays[1], arrays[2], arrays[3]});
  return arrays;
}

int32_t stated_checksum(const StoredFormulaView& arrays) {
  require_intact(arrays[kBody].size() >= kHeaderSize, "the header is cut short");
  return arrays[kBody][kChecksum];
}

Formula restore(const StoredFormulaView& arrays) {
  const int32_t stated = stated_checksum(arrays);
  std::span<const int32_t> body = arrays[kBody];
  const int32_t version = body[kVersion];
  require(version >= 1 && version <= kFormatVersion, "the stored constraints have format version ",
          version, ", and this release reads versions 1 to ", kFormatVersion);
  require_intact(stated == checksum(arrays), "the checksum is wrong");
  require_intact(body[kNumHidden] >= 0, "the number of hidden variables is negative");
  check_size(std::ssize(arrays[kVariableNumbers]) + body[kNumHidden], 0, 0);

  Formula formula;
  formula.num_vars = static_cast<int>(arrays[kVariableNumbers].size());
  formula.num_hidden = body[kNumHidden];
  formula.file_numbers.assign(arrays[kVariableNumbers].begin(), arrays[kVariableNumbers].end());
  body = body.subspan(kHeaderSize);
  formula.clauses = checked_clauses(arrays[kClauseBegin], read_section<Literal>(body),
                                    formula.num_vars + formula.num_hidden);
  formula.soft_clauses =
      checked_clauses(arrays[kSoftClauseBegin], read_section<Literal>(body), formula.num_vars);
  require_intact(
      std::ranges::adjacent_find(formula.soft_clauses.begin) == formula.soft_clauses.begin.end(),
      "a soft clause is empty");
  formula.log_weights = read_section<double>(body);
  require_intact(
      (formula.log_weights.empty() ||
       std::ssize(formula.log_weights) == 2 * int64_t{formula.num_vars}) &&
          std::ranges::all_of(formula.log_weights, [](double w) { return std::isfinite(w); }),
      "the weights do not fit the variables");
  if (version >= 2) {
    formula.names = unpacked(read_section<int32_t>(body), formula.num_vars);
  }
  if (version >= 3) {
    formula.multiplier = read_multiplier(body);
  }
  if (!body.empty()) {
    for (auto* section : sections_of(formula.circuit.emplace())) {
      *section = read_section<int32_t>(body);
    }
    require_intact(fits_clauses(formula, *formula.circuit), "the circuit does not fit the clauses");
  }
  require_intact(body.empty(), "there is data after the end");
  return formula;
}

}  // namespace cmrf
