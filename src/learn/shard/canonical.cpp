#include "canonical.hpp"

namespace deephinge::learn {

using data::Partition;

Canonicaliser::Canonicaliser(const rules::Schema& schema, std::span<const rules::Rule> rules, const Domains& domains,
                             std::int64_t first_placeholder)
    : domains_(&domains),
      first_placeholder_(first_placeholder),
      decisive_(schema.size()),
      result_{data::Facts(schema), ground::Symbolic(schema.size())} {
  for (const auto& rule : rules) {
    const bool logical = std::holds_alternative<rules::Clause>(rule.body);
    for (const auto* atom : logical ? rule.atoms() : filter_atoms(rule)) decisive_[index(atom->predicate)] = true;
  }
}

data::Constant Canonicaliser::rename(std::uint32_t domain, data::Constant constant, Particulars& particulars) {
  const auto [found, fresh] =
      renamed_.try_emplace(std::uint64_t{domain} << 32 | static_cast<std::uint32_t>(constant), constant);
  if (!fresh) return found->second;
  particulars.constants.emplace_back(domain, constant);
  if (!domains_->fixed(domain, constant)) {
    found->second = static_cast<data::Constant>(first_placeholder_ - std::ssize(particulars.names));
    particulars.names.push_back(constant);
  }
  return found->second;
}

void Canonicaliser::convert_values(std::size_t slot, Particulars& particulars) {
  constexpr double kNearlyCrisp = 1e-3;  // Wider than the margin within which grounding takes a value for 0 or 1.
  constexpr double kUnknown = 0.5;
  auto& values = result_.facts.tables()[slot].values;
  const std::size_t predicate = index(data::Facts::predicate_of(slot));
  if (data::Facts::partition_of(slot) == Partition::entities) {
    for (auto& row : values) particulars.feature_rows.push_back(static_cast<std::uint32_t>(std::exchange(row, 0)));
  } else if (data::Facts::partition_of(slot) == Partition::observations) {
    result_.symbolic[predicate].clear();
    for (auto& value : values) {
      const bool symbolic = !decisive_[predicate] || (value > kNearlyCrisp && value < 1 - kNearlyCrisp);
      result_.symbolic[predicate].push_back(symbolic);
      if (symbolic) particulars.observations.push_back(std::exchange(value, kUnknown));
    }
  }
}

Digest Canonicaliser::digest_of(bool truth, const Digest& earlier) {
  hashes_.assign({earlier.first, earlier.second});
  const auto tables = result_.facts.tables();
  for (std::size_t slot = 0; slot < tables.size(); ++slot) {
    if (tables[slot].empty() || (data::Facts::partition_of(slot) == Partition::truth) != truth) continue;
    const auto arguments = digest(std::as_bytes(std::span(tables[slot].arguments)));
    const auto values = digest(std::as_bytes(std::span(tables[slot].values)));
    hashes_.insert(hashes_.end(), {slot, arguments.first, arguments.second, values.first, values.second});
  }
  return digest(std::as_bytes(std::span(hashes_)));
}

const CanonicalFacts& Canonicaliser::run(const data::Examples& examples, std::size_t example,
                                         Particulars& particulars) {
  particulars.names.clear();
  particulars.observations.clear();
  particulars.feature_rows.clear();
  particulars.constants.clear();
  renamed_.clear();
  const auto tables = result_.facts.tables();
  // Truth comes last, so that it has no say in the numbering of the structure's placeholders.
  for (const bool truth : {false, true}) {
    for (std::size_t slot = 0; slot < tables.size(); ++slot) {
      if ((data::Facts::partition_of(slot) == Partition::truth) != truth) continue;
      auto& table = tables[slot];
      table.arguments.clear();
      table.values.clear();
      table.append(examples.facts.tables()[slot], examples.offsets[slot][example], examples.offsets[slot][example + 1]);
      for (std::size_t position = 0; position < table.arity && !table.empty(); ++position) {
        const auto domain = domains_->of(data::Facts::predicate_of(slot), position);
        auto previous = table.arguments[position];
        auto replacement = rename(domain, previous, particulars);
        for (std::size_t i = position; i < table.arguments.size(); i += table.arity) {
          if (table.arguments[i] != previous) replacement = rename(domain, previous = table.arguments[i], particulars);
          table.arguments[i] = replacement;
        }
      }
      convert_values(slot, particulars);
    }
  }
  particulars.structure = digest_of(false, {});
  particulars.labelling = digest_of(true, particulars.structure);
  return result_;
}

}  // namespace deephinge::learn
