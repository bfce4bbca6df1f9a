#pragma once

// SYCL finds a kernel by its name in the whole process, so the names include the image's.

namespace wavelane::dpcpp {

struct WAVELANE_IMAGE;

template <class Image, class... Parts>
struct Named;

template <class... Parts>
using Name = Named<WAVELANE_IMAGE, Parts...>;

}  // namespace wavelane::dpcpp
