#include "csrc/io/directives.h"

namespace cmrf {
namespace {

// Whether the rest of the line is numbers with a closing 0, which prose never is.
bool is_list(LineScanner words) {
  std::optional<double> last;
  while (!words.at_line_end()) {
    last = parse_number<double>(words.next_word());
    if (!last) {
      return false;
    }
  }
  return last == 0;
}

Directive after_c_p(LineScanner& in) {
  const std::string_view name = in.next_word();
  if (name == "weight") {
    return Directive::kWeight;
  }
  if (name == "show") {
    return Directive::kShow;
  }
  if (name == "optshow") {
    return Directive::kOptionallyShow;
  }
  // Arjun's `exist` lists the variables that `show` leaves out, and `no-touch` those that it must
  // not renumber. `cnf` is a header that was commented out.
  if (name != "exist" && name != "no-touch" && name != "cnf" && is_list(in)) {
    in.fail("the directive ", printable(concat("c p ", name)),
            " is not supported, and may change the answer; remove the line if it does not");
  }
  return Directive::kComment;
}

Directive after_c_must(LineScanner& in) {
  const std::string_view verb = in.next_word();
  if (verb != "MULTIPLY" && verb != "SHIFT") {
    return Directive::kComment;
  }
  if (in.next_word() != "BY") {
    in.fail("expected 'BY' after 'c MUST ", verb, "'");
  }
  return verb == "MULTIPLY" ? Directive::kMultiplier : Directive::kShift;
}

Directive after_c(std::string_view first, LineScanner& in) {
  if (first == "p") {
    return after_c_p(in);
  }
  if (first == "MUST") {
    return after_c_must(in);
  }
  if (first == "ind" && trimmed(in.rest_of_line()).find_first_of("+-0123456789") == 0) {
    return Directive::kShow;
  }
  if (first == "max" && is_list(in)) {
    in.fail("'c max' asks d4 to maximize a count over some variables, which is not supported");
  }
  return Directive::kComment;
}

// Text that was pasted from a web page has these. They would turn a directive into a comment.
void reject_disguised_directive(std::string_view line, const LineScanner& in) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  if (line.find(kNoBreakSpace) == std::string_view::npos) {
    return;
  }
  std::string plain(line);
  for (size_t at = 0; (at = plain.find(kNoBreakSpace, at)) != std::string::npos;) {
    plain.replace(at, kNoBreakSpace.size(), "  ");
  }
  LineScanner again = in;
  again.set_rest_of_line(plain);
  if (read_directive(again.next_word(), again) != Directive::kComment) {
    in.fail("the directive has a no-break space; use a plain one");
  }
}

}  // namespace

Directive read_directive(std::string_view word, LineScanner& in) {
  if (word.starts_with('c')) {
    // CryptoMiniSat and d4 need no space after the c.
    const std::string_view rest = in.rest_of_line();
    const Directive directive = after_c(word.size() > 1 ? word.substr(1) : in.next_word(), in);
    if (directive == Directive::kComment) {
      in.set_rest_of_line(rest);
      reject_disguised_directive({word.begin(), rest.end()}, in);
    }
    return directive;
  }
  if (word == "a" || word == "e") {
    in.fail("the quantifier line '", word,
            "' of QDIMACS is not supported; 'c p show' lists the variables that count");
  }
  if (word == "b") {
    in.fail("the threshold constraint 'b' of CryptoMiniSat is not supported; write it as clauses");
  }
  return word == "w" ? Directive::kShortWeight : word == "vp" ? Directive::kShow : Directive::kNone;
}

}  // namespace cmrf
