#pragma once

#include <functional>
#include <span>
#include <string_view>

// What a file is, by its first bytes.
namespace shapejit::read {

enum class Format { text, npy, audio };

/// Throws InputError, with the format's name, for any other.
Format format_of(std::string_view head);

/// Takes from the front of `packed` and fills the front of `room`, and shortens both. Returns
/// whether a stream has just ended. Another may follow it.
using Unpacker = std::function<bool(std::string_view& packed, std::span<char>& room)>;

/// Empty if the file is not compressed.
Unpacker unpacker_for(std::string_view head);

}  // namespace shapejit::read
