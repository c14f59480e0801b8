// Products with a sparse vector: a bag of words, or the gradient that is left after a max-pool.

namespace deephinge::neural::HWY_NAMESPACE {

// The part of a place that is worked on at a time: its sums must fit the registers.
constexpr std::size_t place_vectors = 12;
constexpr std::size_t place_width = 8;
constexpr std::size_t place_lines = 5;

/// Calls visit(number, weight, offset) for each place whose weight is not zero.
template <class Visit>
HWY_INLINE void for_each_place(const Places& places, const Visit& visit) {
  const std::size_t pitch = places.pitch;
  for (std::size_t first = 0; first < places.indices.size(); first += mask_bits) {
    const float* weights = places.weights + first;
    const std::uint32_t* indices = &places.indices[first];
    const std::size_t count = std::min(mask_bits, places.indices.size() - first);
    for_each_bit(nonzero_bits(count, [=](std::size_t i) { return weights + i; }),
                 [&](std::size_t i) HWY_ATTR { visit(first + i, splat(weights[i]), indices[i] * pitch); });
  }
}

/// Calls body(vectors, column) for runs of the vectors of a line, with their number as a constant.
template <class Body>
HWY_INLINE void for_each_run(const Places& places, const Body& body) {
  for (std::size_t column = 0; column < places.width; column += place_width * lanes) {
    with_constant<place_width>((places.width - column) / lanes, [&](auto vectors) HWY_ATTR { body(vectors, column); });
  }
}

template <std::size_t Lines, std::size_t Vectors>
HWY_NOINLINE void gather_tile(const Places& places, const float* array, float* sum) {
  const std::size_t line_pitch = places.line_pitch;
  Vector sums[Lines][Vectors];
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < Lines; ++i) {
    for (std::size_t j = 0; j < Vectors; ++j) sums[i][j] = load(sum + i * places.width + j * lanes);
  }
  for_each_place(places, [&](std::size_t, Vector weight, std::size_t offset) HWY_ATTR {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < Lines; ++i) {
      const float* line = opaque(array + offset + i * line_pitch);
      for (std::size_t j = 0; j < Vectors; ++j) sums[i][j] = hn::MulAdd(weight, load(line + j * lanes), sums[i][j]);
    }
  });
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < Lines; ++i) {
    for (std::size_t j = 0; j < Vectors; ++j) store(sums[i][j], sum + i * places.width + j * lanes);
  }
}

void gather(const Places& places, const float* array, float* sum) {
  for_each_run(places, [&](auto width, std::size_t column) HWY_ATTR {
    constexpr std::size_t vectors = decltype(width)::value;
    constexpr std::size_t most_lines = std::min(place_lines, place_vectors / vectors);
    for (std::size_t line = 0; line < places.lines; line += most_lines) {
      with_constant<most_lines>(places.lines - line, [&](auto lines) HWY_ATTR {
        gather_tile<decltype(lines)::value, vectors>(places, array + line * places.line_pitch + column,
                                                     sum + line * places.width + column);
      });
    }
  });
}

template <std::size_t Vectors>
HWY_NOINLINE void scatter_run(const Places& given, ConstMatrix terms, float* array) {
  const Places places = given;  // A copy, which the stores cannot change, stays in registers.
  for_each_place(places, [&](std::size_t number, Vector weight, std::size_t offset) HWY_ATTR {
    const float* term = terms[number];
    float* line = array + offset;
    for (std::size_t i = 0; i < places.lines; ++i, term += places.width, line += places.line_pitch) {
      Vector sums[Vectors];
      for (std::size_t j = 0; j < Vectors; ++j) {
        sums[j] = hn::MulAdd(weight, load(term + j * lanes), load(line + j * lanes));
      }
      for (std::size_t j = 0; j < Vectors; ++j) store(sums[j], line + j * lanes);
    }
  });
}

void scatter(const Places& places, ConstMatrix terms, float* array) {
  for_each_run(places, [&](auto vectors, std::size_t column) HWY_ATTR {
    scatter_run<decltype(vectors)::value>(places, terms.from(0, column), array + column);
  });
}

}  // namespace deephinge::neural::HWY_NAMESPACE
