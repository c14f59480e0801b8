// The rule language as a PEG. Every choice is made by a lookahead, so no action is undone and nothing backtracks.
#include <tao/pegtl/ascii.hpp>
#include <tao/pegtl/parse.hpp>
#include <tao/pegtl/utf8.hpp>

#include "tree_builder.hpp"

namespace deephinge::rules {
namespace grammar {

using peg::at, peg::not_at, peg::one, peg::opt, peg::plus, peg::seq, peg::sor, peg::star, peg::string;

// Gaps. Text pasted from a paper or a web page brings no-break, thin and zero-width spaces, and byte order marks.
using WideSpace = sor<peg::utf8::one<0xA0, 0x202F, 0x3000, 0xFEFF>, peg::utf8::range<0x2000, 0x200B>>;
using LineComment = seq<sor<one<'#'>, string<'/', '/'>>, star<peg::not_one<'\n', '\r'>>>;
using BlockComment =
    seq<at<string<'/', '*'>>, Expect<seq<peg::bytes<2>, peg::until<string<'*', '/'>>>, "'*/' to end this comment">>;
struct Gap : star<sor<peg::space, LineComment, BlockComment, WideSpace>> {};

template <class Spelling>
using Token = seq<On<Spelling, &Builder::print>, Gap>;
template <Syntax kind, class Spelling>
using Leaf = seq<On<Spelling, &Builder::push, kind>, Gap>;
template <Syntax kind, class Spelling>
using Infix = seq<On<Spelling, &Builder::push_infix, kind>, Gap>;

// Spellings.
using Digits = plus<peg::digit>;
using Fraction = seq<one<'.'>, Digits>;
struct Number : seq<sor<seq<Digits, opt<Fraction>>, Fraction>, opt<one<'e', 'E'>, opt<one<'-', '+'>>, Digits>> {};
using Name = peg::identifier;
template <char mark>
using QuotedBy = seq<one<mark>, peg::until<one<mark>, sor<seq<one<'\\'>, peg::any>, peg::not_one<'\n', '\r'>>>>;
using Quoted = seq<at<one<'\'', '"'>>, Expect<sor<QuotedBy<'\''>, QuotedBy<'"'>>, "a closing quote for this constant">>;
using Minus = seq<one<'-'>, not_at<one<'>'>>>;
using Bars = seq<one<'|'>, Gap, Name, Gap, one<'|'>>;
using Or = seq<not_at<Bars>, one<'|'>, opt<one<'|'>>>;
using And = seq<one<'&'>, opt<one<'&'>>>;
using Weight = seq<opt<one<'-'>>, Number>;
struct WeightAhead : at<Weight, Gap, one<':'>> {};
struct AtomAhead : at<Name, Gap, one<'('>> {};
struct Close : Expect<Token<one<')'>>, "')'"> {};

// Atoms and comparisons.
struct Term : sor<Leaf<Syntax::variable, Name>, Leaf<Syntax::constant, Quoted>> {};
using Summed = seq<Token<one<'+'>>, Expect<Leaf<Syntax::summed, Name>, "a variable after '+'">>;
using Argument = Child<Expect<sor<Term, Summed>, "a variable, or a constant in quotes (numbers too)">>;
struct Atom : seq<AtomAhead, Leaf<Syntax::atom, Name>, Token<one<'('>>, peg::list<Argument, Token<one<','>>>,
                  Expect<Token<one<')'>>, "',' or ')'">> {};
using Comparator =
    sor<Infix<Syntax::same, string<'=', '='>>, Infix<Syntax::different, sor<seq<one<'!', '~'>, one<'='>>, Minus>>,
        Infix<Syntax::before, one<'%', '^'>>>;
struct Comparison
    : seq<not_at<AtomAhead>, Term, Expect<Comparator, "'(' after a predicate, or one of == != % between terms">,
          Child<Expect<Term, "a variable, or a constant in quotes (numbers too)">>> {};

// Operands.
struct Inner;
struct Brackets : seq<Leaf<Syntax::brackets, one<'('>>, Child<Nested<Inner>>, Close> {};
using Cardinality = seq<at<Bars>, Token<one<'|'>>, Leaf<Syntax::cardinality, Name>, Token<one<'|'>>>;
template <char open, char close>
using Pair = seq<Token<one<open>>, Child<Nested<Inner>>, Expect<Token<one<','>>, "','">, Child<Nested<Inner>>,
                 Expect<Token<one<close>>, "the closing bracket of @Min or @Max">>;
using Extremum =
    seq<sor<Leaf<Syntax::minimum, string<'@', 'M', 'i', 'n'>>, Leaf<Syntax::maximum, string<'@', 'M', 'a', 'x'>>>,
        Expect<sor<Pair<'[', ']'>, Pair<'(', ')'>>, "'['">>;

// Arithmetic. A coefficient multiplies the atom beside it; an atom on the next line starts the next rule.
using Beside = seq<not_at<OnNewLine>, at<star<one<'('>, Gap>, AtomAhead>>;
using Scalar = sor<Leaf<Syntax::number, Number>, Cardinality, Extremum, Brackets>;
struct Factor;
using Negative = seq<Leaf<Syntax::negative, Minus>, Child<Nested<Factor>>>;
struct Factor : Expect<sor<Atom, Comparison, Scalar, Negative>, "an atom, a comparison or a number"> {};
using Scaling = sor<Infix<Syntax::times, one<'*'>>, Infix<Syntax::divided, one<'/'>>>;
struct Product : peg::if_then_else<AtomAhead, seq<Factor, star<Scaling, Child<Factor>>>,
                                   seq<Factor, star<sor<Scaling, Infix<Syntax::times, Beside>>, Child<Factor>>>> {};

// Rules have no terminator, so a minus sign may also be the start of the next rule, which `NextRule` looks for.
template <class NextRule>
struct Sum : seq<Product,
                 star<sor<Infix<Syntax::plus, one<'+'>>, Infix<Syntax::minus, seq<at<Minus>, not_at<NextRule>, Minus>>>,
                      Child<Product>>> {};
using Relation = sor<Infix<Syntax::at_most, string<'<', '='>>, Infix<Syntax::at_least, string<'>', '='>>,
                     Infix<Syntax::equal, seq<one<'='>, not_at<one<'='>>>>>;
struct RuleAhead : sor<WeightAhead, seq<OnNewLine, Sum<WeightAhead>, Relation>> {};

// Logic.
struct Negation : seq<Leaf<Syntax::negation, one<'!', '~'>>, Child<Nested<sor<Negation, Factor>>>> {};
template <class NextRule>
using Operand = sor<Negation, Sum<NextRule>>;
template <class First, class Later>
struct Conjunction : seq<Operand<First>, star<Infix<Syntax::conjunction, And>, Child<Operand<Later>>>> {};
template <class First, class Later = First>
struct Disjunction
    : seq<Conjunction<First, Later>, star<Infix<Syntax::disjunction, Or>, Child<Conjunction<Later, Later>>>> {};
struct Inner : Disjunction<WeightAhead> {};
using Arrow = sor<Infix<Syntax::implies, sor<string<'-', '>'>, string<'>', '>'>>>,
                  Infix<Syntax::implied_by, sor<string<'<', '-'>, string<'<', '<'>>>>;
using Formula = seq<Disjunction<WeightAhead, RuleAhead>, opt<sor<Arrow, Relation>, Child<Disjunction<RuleAhead>>>>;

// Rules.
using Weighted = seq<WeightAhead, Child<Leaf<Syntax::weight, Weight>>, On<Token<one<':'>>, &Builder::end_weight>>;
using Power =
    seq<Token<one<'^'>>,
        Expect<Leaf<Syntax::power, seq<one<'1', '2'>, not_at<sor<peg::digit, Fraction>>>>, "the power 1 or 2">>;
using Period = Leaf<Syntax::period, seq<one<'.'>, not_at<peg::digit>>>;
using Filter = seq<Token<one<'{'>>, Expect<Leaf<Syntax::filter, Name>, "the variable to filter">,
                   Expect<Token<one<':'>>, "':'">, Child<Inner>, Expect<Token<one<'}'>>, "'}'">>;
using RuleStart = sor<peg::eof, peg::identifier_other, Fraction, Minus, Bars, one<'(', '@', '\'', '"'>,
                      seq<one<'!', '~'>, not_at<one<'='>>>>;
struct Rule : seq<opt<Weighted>, Child<Formula>, opt<Child<Power>>, opt<Child<Period>>, star<Child<Filter>>,
                  Expect<at<RuleStart>, "an operator or the end of the rule">> {};

template <class Part>
void consume(std::string_view& rest, Builder& builder) {
  peg::memory_input<peg::tracking_mode::lazy, peg::eol::lf, const char*> input(rest.data(), rest.size(), "");
  peg::parse<Part>(input, builder);
  rest = {input.current(), input.size()};
}

}  // namespace grammar

void skip_gap(std::string_view& rest, const Source& source) {
  grammar::Builder builder{source};
  grammar::consume<grammar::Gap>(rest, builder);
}

Tree read_tree(std::string_view& rest, const Source& source) {
  grammar::Builder builder{source, {Node{.token = rest}}};
  grammar::consume<grammar::Rule>(rest, builder);
  return {std::move(builder.stack.front()), std::move(builder.text)};
}

}  // namespace deephinge::rules
