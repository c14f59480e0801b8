// An explanation for people to read.
#include <array>

#include "deephinge/base/text.hpp"
#include "deephinge/project/explain.hpp"

namespace deephinge::project {
namespace {

constexpr std::size_t kMostAtomsShown = 12;
constexpr std::size_t kMostRuleLetters = 400;

std::string value_text(const AtomValue& atom) {
  return fmt::format("{} = {:.4f}, {}{}", atom.text, atom.value + 0.0, name(atom.origin),
                     atom.origin == AtomValue::Origin::predicted ? " by a network" : "");
}

std::string push_text(const Push& push) {
  auto rule = push.ground_rule;
  if (rule.size() > kMostRuleLetters) rule = rule.substr(0, rule.rfind(' ', kMostRuleLetters)) + " ...";
  rule = push.weight ? fmt::format("{:.6g}: {}{}", *push.weight, rule, push.squared ? " ^2" : "") : rule + " .";
  auto text = fmt::format("{:>11.4g}  {}  [{}]\n", push.force, rule, push.where.text());
  const std::size_t shown = std::min(push.atoms.size(), kMostAtomsShown);
  for (std::size_t i = 0; i < shown; ++i) text += fmt::format("{:15}{}\n", "", value_text(push.atoms[i]));
  if (shown < push.atoms.size()) text += fmt::format("{:15}and {} more atoms\n", "", push.atoms.size() - shown);
  return text;
}

std::string pushes_text(const Pushes& pushes, const char* way) {
  if (pushes.count == 0) return fmt::format("\nNothing pushes it {}.\n", way);
  auto text =
      fmt::format("\nPushed {} by {}, with force {:.4g}:\n", way, counted(pushes.count, "ground rule"), pushes.force);
  for (const auto& push : pushes.strongest) text += push_text(push);
  if (pushes.count > pushes.strongest.size()) {
    text += fmt::format("{:13}and {} more\n", "", pushes.count - pushes.strongest.size());
  }
  return text;
}

}  // namespace

const char* name(AtomValue::Origin origin) { return std::array{"observed", "inferred", "predicted"}[index(origin)]; }

std::string explanation_text(const Explanation& explanation) {
  auto text = value_text(explanation.atom);
  if (explanation.atom.origin == AtomValue::Origin::observed) return text + "; no rule can move it\n";
  text += explanation.decoded ? fmt::format("; decoding then made it {:.4g}\n", *explanation.decoded) : "\n";
  text += pushes_text(explanation.up, "up") + pushes_text(explanation.down, "down");
  if (explanation.idle > 0) text += fmt::format("\nWithout force: {}.\n", counted(explanation.idle, "ground rule"));
  return text;
}

}  // namespace deephinge::project
