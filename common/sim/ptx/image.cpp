#include "common/sim/ptx/image.hpp"

#include <fatbinary_section.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>

#include "common/sim/ptx/error.hpp"
#include "common/sim/ptx/lexer.hpp"

namespace hostside::ptx {
namespace {

// None holds a zero byte, so comparing with one stops at the end of a shorter text.
constexpr std::string_view wrapper_magic = "\xb1\x43\x62\x46";
constexpr std::string_view fat_binary_magic = "\x50\xed\x55\xba";
constexpr std::string_view elf_magic = "\177ELF";

// An ELF header names the kind of machine in the two bytes before this offset.
constexpr std::size_t elf_machine_end = 20;
constexpr std::string_view cuda_machine{"\xbe\0", 2};

constexpr std::uint16_t ptx_entry = 1;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t compression_flags = 0x1000 | lz4_flag | 0x4000 | zstd_flag;
// A damaged size must not take all of the host's memory.
constexpr std::uint64_t most_ptx_bytes = std::uint64_t{256} << 20;
constexpr std::uint32_t newest_architecture = 90;

struct FatHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t payload_bytes;
};

struct FatEntry {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t payload_bytes;
  std::uint32_t compressed_bytes;  // The payload without its padding.
  std::uint32_t unused[2];
  std::uint32_t architecture;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t uncompressed_bytes;
};

[[noreturn]] void refuse(const std::string& what) {
  throw Error(Error::Kind::unsupported,
              what +
                  ", and the simulator runs PTX: build with `nvcc -gencode "
                  "arch=compute_75,code=compute_75`, without -rdc");
}

[[noreturn]] void damaged() {
  throw Error(Error::Kind::not_an_image, "the fat binary is cut short or damaged");
}

/// Takes one header, and the payload that it describes, off the front of `rest`.
template <class Header>
std::string_view take_record(std::string_view& rest, Header& header) {
  if (rest.copy(reinterpret_cast<char*>(&header), sizeof header) != sizeof header) damaged();
  if (header.header_bytes < sizeof header || header.header_bytes > rest.size() ||
      header.payload_bytes > rest.size() - header.header_bytes) {
    damaged();
  }
  const std::string_view payload = rest.substr(header.header_bytes, header.payload_bytes);
  rest.remove_prefix(header.header_bytes + header.payload_bytes);
  return payload;
}

std::string decompress(const FatEntry& entry, std::string_view payload) {
  const std::uint64_t method = entry.flags & compression_flags;
  if (method == 0) return std::string(payload);
  if (method != lz4_flag && method != zstd_flag) {
    throw Error(Error::Kind::unsupported,
                "the fat binary's PTX is compressed with neither zstd nor lz4: build with `nvcc "
                "--no-compress`");
  }
  if (entry.compressed_bytes > std::min(payload.size(), most_ptx_bytes) ||
      entry.uncompressed_bytes > most_ptx_bytes) {
    damaged();
  }
  payload = payload.substr(0, entry.compressed_bytes);
  std::string text(entry.uncompressed_bytes, '\0');
  // Neither library's error codes can be equal to a size that is this small.
  const std::size_t written =
      method == zstd_flag
          ? ZSTD_decompress(text.data(), text.size(), payload.data(), payload.size())
          : static_cast<std::size_t>(LZ4_decompress_safe(payload.data(), text.data(),
                                                         static_cast<int>(payload.size()),
                                                         static_cast<int>(text.size())));
  if (written != text.size()) damaged();
  return text;
}

std::string best_ptx_entry(std::string_view image) {
  FatHeader header{};
  std::string_view entries = take_record(image, header);
  FatEntry best{};
  std::string_view best_payload;
  std::string obstacle = "the fat binary holds machine code only";
  while (!entries.empty()) {
    FatEntry entry{};
    const std::string_view payload = take_record(entries, entry);
    if (entry.kind != ptx_entry) continue;
    if (entry.architecture > newest_architecture) {
      obstacle = "the fat binary's PTX is for compute_" + std::to_string(entry.architecture) +
                 ", above compute_" + std::to_string(newest_architecture);
    } else if (entry.architecture > best.architecture) {
      best = entry;
      best_payload = payload;
    }
  }
  if (best.architecture == 0) refuse(obstacle);
  return decompress(best, best_payload);
}

bool begins_with(const void* image, std::string_view magic) {
  return std::strncmp(static_cast<const char*>(image), magic.data(), magic.size()) == 0;
}

}  // namespace

std::string find_ptx_in(std::string_view image) {
  if (image.starts_with(elf_magic)) {
    if (!image.substr(0, elf_machine_end).ends_with(cuda_machine)) {
      throw Error(Error::Kind::not_an_image, "the cubin is incomplete, or is not for a GPU");
    }
    refuse("the image is a cubin, which holds machine code only");
  }
  std::string text =
      image.starts_with(fat_binary_magic) ? best_ptx_entry(image) : std::string(image);
  text.resize(std::strlen(text.c_str()));
  require_ptx(text);
  return text;
}

std::string_view image_at(const void* image) {
  if (image != nullptr && begins_with(image, wrapper_magic)) {
    __fatBinC_Wrapper_t wrapper{};
    std::memcpy(&wrapper, image, sizeof wrapper);
    image = wrapper.data;
  }
  if (image == nullptr) throw Error(Error::Kind::not_an_image, "the image is a null pointer");
  const auto* bytes = static_cast<const char*>(image);
  if (begins_with(image, elf_magic)) return {bytes, elf_machine_end};
  if (!begins_with(image, fat_binary_magic)) return bytes;
  FatHeader header{};
  std::memcpy(&header, image, sizeof header);
  if (header.payload_bytes > UINT32_MAX) damaged();
  return {bytes, header.header_bytes + header.payload_bytes};
}

}  // namespace hostside::ptx
