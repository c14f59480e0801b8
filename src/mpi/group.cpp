#include "deephinge/mpi/group.hpp"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <utility>

#include "deephinge/base/error.hpp"

namespace deephinge::mpi {
namespace {

/// MPI counts are 32-bit, so long messages go in pieces.
template <class T, class Send>
void in_pieces(std::span<T> values, Send send) {
  constexpr std::size_t kPiece = (std::size_t{1} << 28) / sizeof(T);
  for (std::size_t begin = 0; begin < values.size(); begin += kPiece) {
    send(values.data() + begin, static_cast<int>(std::min(kPiece, values.size() - begin)));
  }
}

void broadcast_from(int rank, std::span<std::byte> bytes) {
  in_pieces(bytes, [&](std::byte* data, int count) { MPI_Bcast(data, count, MPI_BYTE, rank, MPI_COMM_WORLD); });
}

void broadcast_text_from(int rank, std::string& text) {
  std::uint64_t length = text.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, rank, MPI_COMM_WORLD);
  text.resize(length);
  broadcast_from(rank, std::as_writable_bytes(std::span(text)));
}

/// A failure as text: a letter for its type, then its message.
std::string encode_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    return std::string("I") + error.what();
  } catch (const std::filesystem::filesystem_error& error) {
    return std::string("I") + error.what();
  } catch (const SolveError& error) {
    return std::string("S") + error.what();
  } catch (const Interrupted& error) {
    return std::string("T") + error.what();
  } catch (const std::bad_alloc&) {
    return "Fout of memory";
  } catch (const std::exception& error) {
    return std::string("F") + error.what();
  }
}

std::exception_ptr decode_failure(const std::string& encoded, const std::string& prefix) {
  const std::string message = prefix + encoded.substr(1);
  if (encoded[0] == 'I') return std::make_exception_ptr(InputError("{}", message));
  if (encoded[0] == 'S') return std::make_exception_ptr(SolveError("{}", message));
  if (encoded[0] == 'T') return std::make_exception_ptr(Interrupted(message));
  return std::make_exception_ptr(std::runtime_error(message));
}

}  // namespace

Group Group::world() {
  Group group;
  int running = 0;
  MPI_Initialized(&running);
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  if (running == 0) {
    if (std::ranges::none_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}, is_set)) return group;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    group.started_mpi_ = true;
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &group.rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &group.size_);
  return group;
}

void Group::finish() {
  if (std::exchange(started_mpi_, false)) MPI_Finalize();
}

void Group::together(const std::function<void()>& work) {
  if (size_ == 1) return work();
  try {
    work();
    agree();
  } catch (...) {
    if (std::current_exception() == agreed_failure_) throw;
    agree(std::current_exception());
  }
}

void Group::agree(const std::exception_ptr& own_failure) {
  std::array<int, 2> least{own_failure ? rank_ : size_, own_failure ? 1 : 0};
  MPI_Allreduce(MPI_IN_PLACE, least.data(), 2, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  const auto [first, all_failed] = least;
  if (first == size_) return;
  std::string encoded = first == rank_ ? encode_failure(own_failure) : "";
  broadcast_text_from(first, encoded);
  agreed_failure_ = decode_failure(encoded, all_failed != 0 ? "" : fmt::format("rank {}: ", first));
  std::rethrow_exception(agreed_failure_);
}

void Group::sum(std::span<std::int64_t> values) {
  if (size_ == 1) return;
  agree();
  in_pieces(values, [](std::int64_t* data, int count) {
    MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  });
}

double Group::maximum(double value) {
  if (size_ == 1) return value;
  agree();
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

std::int64_t Group::common_bits(std::int64_t mask) {
  if (size_ == 1) return mask;
  agree();
  MPI_Allreduce(MPI_IN_PLACE, &mask, 1, MPI_INT64_T, MPI_BAND, MPI_COMM_WORLD);
  return mask;
}

void Group::broadcast(std::initializer_list<std::span<std::byte>> parts) {
  if (size_ == 1) return;
  agree();
  for (const auto bytes : parts) broadcast_from(0, bytes);
}

void Group::broadcast(std::string& text) {
  std::uint64_t length = text.size();
  broadcast(std::span(&length, 1));
  text.resize(length);
  broadcast(std::span(text));
}

void Group::gather_bytes(std::span<const std::byte> own, const std::function<std::span<std::byte>(std::size_t)>& grow) {
  if (size_ == 1) return;
  const std::uint64_t length = own.size();
  std::vector<std::uint64_t> lengths(size_);
  agree();
  MPI_Gather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  auto rest = root() ? grow(std::reduce(lengths.begin(), lengths.end())).subspan(length) : std::span<std::byte>();
  agree();
  if (!root()) {
    in_pieces(own, [](const std::byte* data, int count) { MPI_Send(data, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD); });
    return;
  }
  for (int rank = 1; rank < size_; ++rank) {
    in_pieces(rest.first(lengths[rank]), [&](std::byte* data, int count) {
      MPI_Recv(data, count, MPI_BYTE, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    rest = rest.subspan(lengths[rank]);
  }
}

std::vector<std::string> Group::exchange(std::string_view text) {
  const auto joined = gather(std::vector<char>(text.begin(), text.end()));
  std::string all(joined.begin(), joined.end());
  broadcast(all);
  std::vector<std::int64_t> lengths(size_);
  lengths[rank_] = std::ssize(text);
  sum(lengths);
  std::vector<std::string> texts;
  std::size_t begin = 0;
  for (const auto length : lengths) {
    texts.push_back(all.substr(begin, length));
    begin += length;
  }
  return texts;
}

}  // namespace deephinge::mpi
