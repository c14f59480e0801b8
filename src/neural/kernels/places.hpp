// Products with a sparse vector: a bag of words, or the gradient that is left after a max-pool.

namespace deephinge::neural::HWY_NAMESPACE {

// The part of a place that is worked on at a time: its sums must fit the registers.
constexpr std::size_t place_vectors = 12;
constexpr std::size_t place_line_vectors = 8;
constexpr std::size_t place_lines = 5;

/// Calls visit(number, weight, offset) for each place whose weight is not zero, in the order of for_each_bit.
template <int Leap, class Visit>
HWY_INLINE void for_each_place(const Places& places, const Visit& visit) {
  const std::size_t pitch = places.pitch;
  for (std::size_t first = 0; first < places.indices.size(); first += mask_bits) {
    const float* weights = places.weights + first;
    const std::uint32_t* indices = &places.indices[first];
    const std::size_t count = std::min(mask_bits, places.indices.size() - first);
    for_each_bit<Leap>(nonzero_bits(count, [=](std::size_t i) { return weights + i; }),
                       [&](std::size_t i) HWY_ATTR { visit(first + i, weights[i], indices[i] * pitch); });
  }
}

/// Calls body(tag, lines, vectors, line, column) for the tiles that cover a place, with their sizes as constants.
template <class Body>
HWY_INLINE void for_each_tile(const Places& places, const Body& body) {
  const auto take_lines = [&](auto tag, auto vectors, std::size_t column) HWY_ATTR {
    constexpr std::size_t most_lines = std::min(place_lines, place_vectors / decltype(vectors)::value);
    for (std::size_t line = 0; line < places.lines; line += most_lines) {
      with_constant<most_lines>(places.lines - line,
                                [&](auto lines) HWY_ATTR { body(tag, lines, vectors, line, column); });
    }
  };
  if (places.width < lanes) return take_lines(half_floats, std::integral_constant<std::size_t, 1>(), 0);
  for (std::size_t column = 0; column < places.width; column += place_line_vectors * lanes) {
    with_constant<place_line_vectors>((places.width - column) / lanes,
                                      [&](auto vectors) HWY_ATTR { take_lines(floats, vectors, column); });
  }
}

template <class Tag, class Tile>
HWY_INLINE void load_tile(Tag tag, ConstMatrix from, Tile& tile) {
  for_each_cell(tile,
                [&](auto& cell, std::size_t i, std::size_t j) HWY_ATTR { cell = hn::LoadU(tag, from[i] + j * lanes); });
}

template <std::size_t Lines, std::size_t Vectors, class Tag>
HWY_NOINLINE HWY_FLATTEN void gather_tile(Tag tag, const Places& places, ConstMatrix array, Matrix sum) {
  hn::Vec<Tag> sums[Lines][Vectors];
  load_tile(tag, sum, sums);
  for_each_place<0>(places, [&](std::size_t, float weight, std::size_t offset) HWY_ATTR {
    const float* place = opaque(array.data + offset);
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < Lines; ++i, place += array.pitch) {
      for (std::size_t j = 0; j < Vectors; ++j) {
        sums[i][j] = hn::MulAdd(hn::Set(tag, weight), hn::LoadU(tag, place + j * lanes), sums[i][j]);
      }
    }
  });
  for_each_cell(sums,
                [&](auto cell, std::size_t i, std::size_t j) HWY_ATTR { hn::StoreU(cell, tag, sum[i] + j * lanes); });
}

void gather(const Places& places, const float* array, float* sum) {
  for_each_tile(places, [&](auto tag, auto lines, auto vectors, std::size_t line, std::size_t column) HWY_ATTR {
    gather_tile<lines, vectors>(tag, places, ConstMatrix{array, places.line_pitch}.from(line, column),
                                Matrix{sum, places.width}.from(line, column));
  });
}

template <std::size_t Lines, std::size_t Vectors, class Tag>
HWY_NOINLINE HWY_FLATTEN void scatter_tile(Tag tag, const Places& given, ConstMatrix terms, Matrix array) {
  // Neighbouring places overlap, and a load that meets part of a recent store has to wait for it.
  constexpr int leap = 16;
  const Places places = given;  // A copy, which the stores cannot change, stays in registers.
  hn::Vec<Tag> term[Lines][Vectors];
  load_tile(tag, {terms.data, places.width}, term);
  for_each_place<leap>(places, [&](std::size_t number, float weight, std::size_t offset) HWY_ATTR {
    if (terms.pitch != 0) load_tile(tag, {opaque(terms[number]), places.width}, term);
    float* place = array.data + offset;
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < Lines; ++i, place += array.pitch) {
      float* line = opaque(place);
      hn::Vec<Tag> sums[Vectors];
      for (std::size_t j = 0; j < Vectors; ++j) {
        sums[j] = hn::MulAdd(hn::Set(tag, weight), term[i][j], hn::LoadU(tag, line + j * lanes));
      }
      for (std::size_t j = 0; j < Vectors; ++j) hn::StoreU(sums[j], tag, line + j * lanes);
    }
  });
}

void scatter(const Places& places, ConstMatrix terms, float* array) {
  for_each_tile(places, [&](auto tag, auto lines, auto vectors, std::size_t line, std::size_t column) HWY_ATTR {
    scatter_tile<lines, vectors>(tag, places, terms.from(0, line * places.width + column),
                                 Matrix{array, places.line_pitch}.from(line, column));
  });
}

}  // namespace deephinge::neural::HWY_NAMESPACE
