// NumPy's .npy format: a magic string, a version, a Python dictionary, and then the elements.
#pragma once

#include <string>

#include "file.hpp"
#include "layout.hpp"

namespace xorcube::io {

/// Throws unless the file is a .npy file of a supported type, with all the data that it promises.
Layout read_npy_header(const File& file);

/// For a row-major array in this machine's byte order.
std::string npy_header(Type type, const Shape& shape);
std::string npy_header(const RecordFormat& records, const Shape& shape);

}  // namespace xorcube::io
