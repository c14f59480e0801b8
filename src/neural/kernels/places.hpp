// Products with a sparse vector: a bag of words, or the gradient that is left after a max-pool.

namespace deephinge::neural::HWY_NAMESPACE {

/// Each vector of a tile also takes a general register for its address.
constexpr std::size_t place_vectors = 10;

/// Visits 0 to count − 1, a quarter of the way apart. Neighbouring places overlap, and an update stalls if it reads
/// part of what the one before it wrote.
template <class Visit>
HWY_INLINE void for_each_apart(std::size_t count, const Visit& visit) {
  const std::size_t step = divide_up(count, 4);
  for (std::size_t done = 0, first = 0, i = 0; done < count; ++done) {
    visit(i);
    const bool wraps = i + step >= count;
    first += static_cast<std::size_t>(wraps);
    i = wraps ? first : i + step;
  }
}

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

void gather(const Places& places, const float* array, float* sum) {
  for (std::size_t first = 0; first < places.vectors.size(); first += place_vectors) {
    with_constant<place_vectors>(places.vectors.size() - first, [&](auto vectors) HWY_ATTR {
      gather_tile<decltype(vectors)::value>(places, first, array, sum + first * lanes);
    });
  }
}

void scatter(const Places& places, ConstMatrix terms, float* array) {
  for_each_apart(places.indices.size(), [=](std::size_t i) HWY_ATTR {
    const Vector weight = splat(places.weights[i]);
    const float* term = terms[i];
    float* place = array + places.indices[i] * places.pitch;
    HWY_UNROLL(4)
    for (const std::size_t vector : places.vectors) {
      store(hn::MulAdd(weight, load(term), load(place + vector)), place + vector);
      term += lanes;
    }
  });
}

std::size_t drop_zeros(float* weights, std::uint32_t* indices, std::size_t count) {
  std::size_t kept = 0;
  for (std::size_t first = 0; first < count; first += mask_bits) {
    const auto address = [=](std::size_t i) { return weights + first + i; };
    for_each_bit(nonzero_bits(std::min(mask_bits, count - first), address), [&](std::size_t i) {
      weights[kept] = weights[first + i];
      indices[kept++] = indices[first + i];
    });
  }
  return kept;
}

}  // namespace deephinge::neural::HWY_NAMESPACE
