// Pooling and resampling. A pool's outputs are written in order, so each overwrites the spare lanes of the last.

namespace deephinge::neural::HWY_NAMESPACE {

void max_pool(const Windows& windows, ConstMatrix image, const std::size_t* labels, float* output,
              std::uint32_t* winners) {
  constexpr hn::RebindToUnsigned<Floats> pixels;
  const auto [origins, taps, channels] = windows;
  for (const std::size_t origin : origins) {
    for (std::size_t channel = 0; channel < channels; channel += lanes) {
      Vector best = load(image[origin] + channel);
      auto winner = hn::Set(pixels, static_cast<std::uint32_t>(labels[origin]));
      for (const std::size_t tap : taps.subspan(1)) {
        const Vector value = load(image[origin + tap] + channel);
        const auto wins = hn::Or(value > best, hn::IsNaN(value));
        const auto pixel = hn::Set(pixels, static_cast<std::uint32_t>(labels[origin + tap]));
        best = hn::IfThenElse(wins, value, best);
        winner = hn::IfThenElse(hn::RebindMask(pixels, wins), pixel, winner);
      }
      store(best, output + channel);
      hn::StoreU(winner, pixels, winners + channel);
    }
    output += channels;
    winners += channels;
  }
}

void average_pool(const Windows& windows, const float* image, float* output) {
  const auto [origins, taps, channels] = windows;
  const Vector share = splat(1.0F / static_cast<float>(taps.size()));
  for (const std::size_t origin : origins) {
    for (std::size_t channel = 0; channel < channels; channel += lanes) {
      Vector sum = splat(0);
      for (const std::size_t tap : taps) sum += load(image + (origin + tap) * channels + channel);
      store(sum * share, output + channel);
    }
    output += channels;
  }
}

void average_pool_backward(const Windows& windows, const float* output_gradient, float* image_gradient) {
  const auto [origins, taps, channels] = windows;
  const Vector share = splat(1.0F / static_cast<float>(taps.size()));
  // With the taps outermost, consecutive updates seldom overlap, which would stall them.
  for (const std::size_t tap : taps) {
    for (std::size_t channel = 0; channel < channels; channel += lanes) {
      const auto real = within(channel, channels);
      for (std::size_t i = 0; i < origins.size(); ++i) {
        const Vector term = hn::IfThenElseZero(real, load(output_gradient + i * channels + channel));
        float* place = image_gradient + (origins[i] + tap) * channels + channel;
        store(hn::MulAdd(term, share, load(place)), place);
      }
    }
  }
}

HWY_INLINE Vector interpolate(Vector low, Vector high, Vector share) { return hn::MulAdd(high - low, share, low); }

void resample(const AffineMap& map, ConstMatrix source, std::size_t height, std::size_t width, float* result) {
  // A point outside the image is moved into the border, where all four of its neighbours are zero.
  const auto locate = [](Vector x, Vector y, float per_x, float per_y, float shift, std::size_t size) HWY_ATTR {
    const Vector point = hn::MulAdd(x, splat(per_x), hn::MulAdd(y, splat(per_y), splat(shift + resample_border)));
    return hn::Min(hn::ZeroIfNegative(point), splat(static_cast<float>(size + resample_border)));
  };
  const auto pitch = hn::Set(integers, static_cast<std::int32_t>(source.pitch));
  for (std::size_t line = 0; line < height; ++line) {
    const Vector y = splat(static_cast<float>(line));
    Vector x = hn::Iota(floats, 0);
    for (std::size_t column = 0; column < width; column += lanes, x += splat(lanes)) {
      const Vector u = locate(x, y, map.xx, map.xy, map.x0, width);
      const Vector v = locate(x, y, map.yx, map.yy, map.y0, height);
      const auto left = hn::ConvertTo(integers, u);
      const auto top = hn::ConvertTo(integers, v);
      const auto corner = top * pitch + left;
      const auto along = [&](const float* pixels) HWY_ATTR {
        return interpolate(hn::GatherIndex(floats, pixels, corner), hn::GatherIndex(floats, pixels + 1, corner),
                           u - hn::ConvertTo(floats, left));
      };
      const Vector value = interpolate(along(source[0]), along(source[1]), v - hn::ConvertTo(floats, top));
      store(value, result + line * width + column);
    }
  }
}

void scale_bytes(const std::uint8_t* bytes, std::size_t count, float scale, float* result) {
  for_exactly<float>(count, [&](auto tag, std::size_t i) HWY_ATTR {
    const auto narrow = hn::LoadU(hn::Rebind<std::uint8_t, decltype(tag)>(), bytes + i);
    const auto wide = hn::PromoteTo(hn::RebindToSigned<decltype(tag)>(), narrow);
    hn::StoreU(hn::ConvertTo(tag, wide) * hn::Set(tag, scale), tag, result + i);
  });
}

}  // namespace deephinge::neural::HWY_NAMESPACE
