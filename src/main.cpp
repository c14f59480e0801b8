#include "deephinge/cli/main.hpp"

int main(int count, char** words) {
  auto group = deephinge::mpi::Group::world();
  const int code = deephinge::cli::main({words + 1, words + count}, group);
  group.finish();
  return code;
}
