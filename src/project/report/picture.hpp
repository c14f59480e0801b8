// A row of features as an image within a page.
#pragma once

#include <span>

#include "deephinge/neural/spec.hpp"
#include "deephinge/project/html.hpp"

namespace deephinge::project {

/// Three channels are red, green and blue; of any other number the first is shown in grey. The values are stretched
/// from black to white, and a large image is reduced.
Html picture(std::span<const float> features, const neural::Shape& shape, std::string_view description);

}  // namespace deephinge::project
