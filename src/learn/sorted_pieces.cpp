#include "deephinge/learn/sorted_pieces.hpp"

#include <algorithm>

#include "deephinge/data/sort.hpp"

namespace deephinge::learn {

void for_each_sorted_piece(std::vector<data::Table> own, const rules::Predicate& predicate,
                           const data::Symbols& symbols, std::size_t rows, mpi::Group& group,
                           const std::function<void(std::span<data::Table>)>& take) {
  for (auto& table : own) table = data::sorted(table, predicate.types, symbols);
  if (group.size() == 1) return take(own);

  const auto precedes = [&](data::Constant left, data::Constant right) {
    return data::precedes(left, right, predicate.types.front(), symbols);
  };
  const std::size_t share = rows / group.size();
  std::vector<std::size_t> sent(own.size());
  for (bool last = false; !last;) {
    // The piece ends at the least first argument that would fill some rank's share.
    std::vector<data::Constant> ends;
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i].size() - sent[i] > share) ends.push_back(own[i][sent[i] + share].front());
    }
    ends = group.gather(std::move(ends));
    last = ends.empty();
    auto end = last ? data::Constant() : std::ranges::min(ends, precedes);
    group.broadcast({std::as_writable_bytes(std::span(&last, 1)), std::as_writable_bytes(std::span(&end, 1))});

    std::vector<data::Table> pieces;
    for (std::size_t i = 0; i < own.size(); ++i) {
      const std::size_t begin = sent[i];
      while (sent[i] < own[i].size() && (last || !precedes(end, own[i][sent[i]].front()))) ++sent[i];
      data::Table piece{.arity = own[i].arity};
      piece.append(own[i], begin, sent[i]);
      piece.arguments = group.gather(std::move(piece.arguments));
      piece.values = group.gather(std::move(piece.values));
      pieces.push_back(data::sorted(piece, predicate.types, symbols));
    }
    if (group.root()) take(pieces);
  }
}

}  // namespace deephinge::learn
