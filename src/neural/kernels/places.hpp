// Products with a sparse vector: a bag of words, or the gradient that is left after a max-pool.

namespace deephinge::neural::HWY_NAMESPACE {

/// Each vector of a tile also takes a general register for its address.
constexpr std::size_t place_vectors = 10;

template <std::size_t Vectors>
HWY_NOINLINE void gather_tile(const Places& places, std::size_t first, const float* array, float* sum) {
  const float* bases[Vectors];
  Vector sums[Vectors];
  for (std::size_t j = 0; j < Vectors; ++j) {
    bases[j] = array + places.vectors[first + j];
    sums[j] = load(sum + j * lanes);
  }
  const float* weights = places.weights;
  for (const std::uint32_t index : places.indices) {
    const Vector weight = splat(*weights++);
    const std::size_t offset = index * places.pitch;
    for (std::size_t j = 0; j < Vectors; ++j) sums[j] = hn::MulAdd(weight, load(bases[j] + offset), sums[j]);
  }
  for (std::size_t j = 0; j < Vectors; ++j) store(sums[j], sum + j * lanes);
}

template <std::size_t Vectors>
HWY_NOINLINE void scatter_tile(const Places& places, std::size_t first, const float* term, float* array) {
  float* bases[Vectors];
  Vector terms[Vectors];
  for (std::size_t j = 0; j < Vectors; ++j) {
    bases[j] = array + places.vectors[first + j];
    terms[j] = load(term + j * lanes);
  }
  const float* weights = places.weights;
  const std::size_t pitch = places.pitch;
  for (const std::uint32_t index : places.indices) {
    const Vector weight = splat(*weights++);
    for (std::size_t j = 0; j < Vectors; ++j) {
      float* place = bases[j] + index * pitch;
      store(hn::MulAdd(weight, terms[j], load(place)), place);
    }
  }
}

void gather(const Places& places, const float* array, float* sum) {
  for (std::size_t first = 0; first < places.vectors.size(); first += place_vectors) {
    with_constant<place_vectors>(places.vectors.size() - first, [&](auto vectors) HWY_ATTR {
      gather_tile<decltype(vectors)::value>(places, first, array, sum + first * lanes);
    });
  }
}

void scatter(const Places& places, const float* term, float* array) {
  for (std::size_t first = 0; first < places.vectors.size(); first += place_vectors) {
    with_constant<place_vectors>(places.vectors.size() - first, [&](auto vectors) HWY_ATTR {
      scatter_tile<decltype(vectors)::value>(places, first, term + first * lanes, array);
    });
  }
}

}  // namespace deephinge::neural::HWY_NAMESPACE
