#pragma once

// The types that the host and the kernel share.

#include <cstdint>

/// A piece of a text.
struct Job {
  static constexpr unsigned most_bytes = 256;

  alignas(8) char text[most_bytes];
  unsigned size;
  char before;  // The byte before text[0], since a word may begin in the previous piece.
};

/// The number of newlines in a piece, and the number of words that begin in that piece.
struct Counts {
  unsigned lines;
  unsigned words;

  friend bool operator==(const Counts&, const Counts&) = default;
};

/// A job's number, from 1. With 64 bits, it never overflows.
using Ticket = std::uint64_t;

/// One place in the ring. Ticket t uses slot t % capacity. The host writes the first two members,
/// and the kernel writes the last two. The two halves share no cache line.
struct Slot {
  alignas(64) Ticket posted;  // A flag: `job` holds the job of this ticket.
  Job job;
  alignas(64) Ticket done;  // A flag: `counts` holds the result of this ticket.
  Counts counts;
};
