#include "addition_facts.hpp"

namespace deephinge::datasets {
namespace {

constexpr int kSums = 2 * kDigits - 1;
constexpr int kStates = 2 * kDigits * kDigits;

}  // namespace

std::vector<int> sum_digits(std::span<const DigitImage> images, int DigitImage::*digit) {
  std::vector<int> digits{0};
  for (std::size_t i = 0; i < images.size(); i += 2) {
    const int total = digits.back() + images[i].*digit + images[i + 1].*digit;
    digits.back() = total % kDigits;
    digits.push_back(total / kDigits);
  }
  return digits;
}

AdditionFacts::AdditionFacts(const AdditionOptions& options)
    : digits_(options.digits.value_or(1)),
      neural_(declare(schema_, "Neural", 2, kDigits)),
      digit_(declare(schema_, "Digit", 2)) {
  const auto add = [&](const char* name, std::size_t arity) { return declare(schema_, name, arity); };
  if (options.noise) local_ = add("Local", 2);
  if (digits_ == 1) pairs_ = {add("Pair", 2), add("Sum", 3), add("Plus", 3), add("Possible", 2)};
  if (options.digits) {
    columns_ = {add("Column", 4),  add("State", 3), add("Carry", 3),   add("SumDigit", 3),
                add("Next", 2),    add("Last", 1),  add("Left", 2),    add("Right", 2),
                add("CarryIn", 2), add("Ones", 2),  add("CarryOut", 2)};
  }
}

data::Facts AdditionFacts::shared() const {
  data::Facts facts(schema_);
  const FactList list(facts);
  for (int state = 0; state < kStates; ++state) {
    const int carry = state / (kDigits * kDigits);
    const int left = state / kDigits % kDigits;
    const int right = state % kDigits;
    if (pairs_ && carry == 0) {
      list.observe(pairs_->plus, 1, left, right, left + right);
      list.observe(pairs_->possible, 1, left, left + right);
    }
    if (!columns_) continue;
    list.observe(columns_->left, 1, state, left);
    list.observe(columns_->right, 1, state, right);
    list.observe(columns_->carry_in, 1, state, carry);
    list.observe(columns_->ones, 1, state, (left + right + carry) % kDigits);
    list.observe(columns_->carry_out, 1, state, (left + right + carry) / kDigits);
  }
  if (!columns_) return facts;
  for (std::size_t place = 0; place < digits_; ++place) list.observe(columns_->next, 1, place, place + 1);
  list.observe(columns_->last, 1, digits_);
  return facts;
}

void AdditionFacts::add_example(std::span<const DigitImage> images, bool with_digit_truth, data::Facts& facts) const {
  const FactList list(facts);
  for (const auto& image : images) {
    list.entity(neural_, image.feature_row, image.id);
    for (int digit = 0; digit < kDigits; ++digit) {
      list.target(digit_, image.id, digit);
      if (local_) list.observe(*local_, digit == image.local ? 1 : 0, image.id, digit);
      if (with_digit_truth) list.truth(digit_, digit == image.label, image.id, digit);
    }
  }
  if (pairs_) add_pair(images, list);
  if (columns_) add_columns(images, list);
}

void AdditionFacts::add_pair(std::span<const DigitImage> images, FactList list) const {
  list.observe(pairs_->pair, 1, images[0].id, images[1].id);
  for (int sum = 0; sum < kSums; ++sum) {
    list.target(pairs_->sum, images[0].id, images[1].id, sum);
    list.truth(pairs_->sum, sum == images[0].label + images[1].label, images[0].id, images[1].id, sum);
  }
}

/// The addition goes by the id of its first image. Its last place holds only the carry.
void AdditionFacts::add_columns(std::span<const DigitImage> images, FactList list) const {
  const std::size_t addition = images.front().id;
  const auto sum = sum_digits(images, &DigitImage::label);
  for (std::size_t place = 0; place <= digits_; ++place) {
    for (const int carry : {0, 1}) list.target(columns_->carry, addition, place, carry);
    for (int digit = 0; digit < (place < digits_ ? kDigits : 2); ++digit) {
      list.target(columns_->sum_digit, addition, place, digit);
      list.truth(columns_->sum_digit, digit == sum[place], addition, place, digit);
    }
    if (place == digits_) break;
    list.observe(columns_->column, 1, addition, place, images[2 * place].id, images[2 * place + 1].id);
    for (int state = 0; state < kStates; ++state) list.target(columns_->state, addition, place, state);
  }
}

}  // namespace deephinge::datasets
