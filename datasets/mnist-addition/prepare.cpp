// Draws the additions of each split from its own images, and writes the dataset.
#include <algorithm>
#include <numeric>

#include "addition_facts.hpp"
#include "deephinge/base/random.hpp"
#include "deephinge/data/dataset.hpp"
#include "deephinge/datasets/shuffled.hpp"

namespace deephinge::datasets {
namespace {

/// Images that are used again stay among these neighbours, so that a rank's examples need only its share of the images.
constexpr std::size_t kImagesAtOnce = 2048;

/// The images that one split may use.
struct Pool {
  const Images* images;
  std::span<const std::uint32_t> members;
  std::size_t first_id;  ///< An image's id is this plus its place in its file, plus all images for each earlier use.
};

class AdditionWriter {
 public:
  AdditionWriter(const Mnist& mnist, const AdditionOptions& options, const std::filesystem::path& output)
      : options_(options),
        facts_(options),
        writer_(output, facts_.schema()),
        images_each_(2 * options.digits.value_or(1)),
        all_images_(mnist.train.size() + mnist.test.size()) {}

  std::size_t images_each() const { return images_each_; }

  /// Returns the share of the sums that Local gets right.
  double write_split(data::Split split, const Pool& pool, std::size_t count) {
    if (count == 0) return 0;
    const std::size_t usable = std::min(pool.members.size() / images_each_, count) * images_each_;
    if (usable == 0) {
      throw InputError("the {} split has {} images, and an addition needs {}", name(split), pool.members.size(),
                       images_each_);
    }
    if (count > (INT32_MAX / all_images_ - 1) * (usable / images_each_)) {
      throw InputError("{} additions need more than 2^31 image ids", count);
    }
    writer_.write_shared(split, facts_.shared());
    Random random(derive_key(options_.seed, 1 + index(split)));
    double local_right = 0;
    const std::size_t window = (kImagesAtOnce + images_each_ - 1) / images_each_ * images_each_;
    const auto count_before = [&](std::size_t row) { return count * row / usable; };
    for (std::size_t first = 0; first < usable; first += window) {
      std::vector<std::uint32_t> rows(std::min(window, usable - first));
      std::iota(rows.begin(), rows.end(), first);
      writer_.add_features(split, facts_.neural(),
                           pool.images->pixels.select(pool.members.subspan(first, rows.size())));
      local_right +=
          write_additions(split, pool, rows, count_before(first + rows.size()) - count_before(first), random);
    }
    return local_right / static_cast<double>(count);
  }

  void commit() { writer_.commit({}); }

 private:
  /// Pairs these rows of the features anew until there are `count` additions, and returns how many Local gets right.
  double write_additions(data::Split split, const Pool& pool, std::span<std::uint32_t> rows, std::size_t count,
                         Random& random) {
    data::Examples examples(facts_.schema());
    std::vector<DigitImage> images(images_each_);
    double local_right = 0;
    for (std::size_t used = 0; used < count * images_each_;) {
      if (used > 0 && used % rows.size() == 0) random.shuffle(rows);
      for (auto& image : images) {
        image = draw_image(pool, rows[used % rows.size()], used / rows.size(), random);
        ++used;
      }
      facts_.add_example(images, split == data::Split::test, examples.facts);
      examples.end_example();
      local_right += sum_digits(images, &DigitImage::local) == sum_digits(images, &DigitImage::label) ? 1 : 0;
      if (examples.size() * images_each_ >= kImagesAtOnce || used == count * images_each_) {
        writer_.add_examples(split, std::exchange(examples, data::Examples(facts_.schema())));
      }
    }
    return local_right;
  }

  DigitImage draw_image(const Pool& pool, std::size_t row, std::size_t earlier_uses, Random& random) const {
    const int label = pool.images->labels[pool.members[row]];
    const bool redrawn = random.uniform() < options_.noise.value_or(0);
    const auto other = static_cast<int>(random.below(kDigits));
    return {pool.first_id + pool.members[row] + earlier_uses * all_images_, row, label, redrawn ? other : label};
  }

  const AdditionOptions& options_;
  AdditionFacts facts_;
  data::DatasetWriter writer_;
  std::size_t images_each_;
  std::size_t all_images_;
};

}  // namespace

AdditionCounts prepare_mnist_addition(const Mnist& mnist, const AdditionOptions& options,
                                      const std::filesystem::path& output) {
  AdditionWriter writer(mnist, options, output);
  Random random(derive_key(options.seed, 0));
  const auto train = shuffled_numbers(mnist.train.size(), random);
  const auto test = shuffled_numbers(mnist.test.size(), random);
  if (options.validation >= train.size() / writer.images_each() && options.validation > 0) {
    throw InputError("{} validation additions would leave no images for training", options.validation);
  }
  const std::size_t kept = train.size() - options.validation * writer.images_each();
  AdditionCounts counts{options.train.value_or(std::max<std::size_t>(kept / writer.images_each(), 1)),
                        options.validation,
                        options.test.value_or(std::max<std::size_t>(test.size() / writer.images_each(), 1))};
  writer.write_split(data::Split::train, {&mnist.train, std::span(train).first(kept), 0}, counts.train);
  writer.write_split(data::Split::validation, {&mnist.train, std::span(train).subspan(kept), 0}, counts.validation);
  counts.baseline = writer.write_split(data::Split::test, {&mnist.test, test, train.size()}, counts.test);
  writer.commit();
  return counts;
}

}  // namespace deephinge::datasets
