#include <omp.h>

#include "support.hpp"
#include "wavelane/problem.hpp"
#include "wavelane/version.hpp"

namespace wavelane::python {
namespace {

void set_error(const char* kind, const Error& error) {
    PyErr_SetObject(nb::module_::import_("wavelane._errors").attr(kind).ptr(),
                    to_text(error.what()).ptr());
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
    try {
        std::rethrow_exception(exception);
    } catch (const InputError& error) {
        set_error("InputError", error);
    } catch (const DeviceError& error) {
        set_error("DeviceError", error);
    } catch (const OutputError& error) {
        set_error("OutputError", error);
    } catch (const Error& error) {
        set_error("Error", error);
    }
}

nb::tuple devices() {
    const DeviceList list = without_gil(list_devices);
    const nb::dict found;
    for (const auto& [id, name] : list.devices) {
        found[id.c_str()] = to_text(name);
    }
    const nb::dict missing;
    for (const auto& [backend, reason] : list.missing) {
        missing[backend.c_str()] = to_text(reason);
    }
    return nb::make_tuple(found, missing);
}

/// Fresh memory takes longer to map than to fill, and a few threads can share both.
void copy_bytes(const HostArray<std::uint8_t>& to, const HostArray<const std::uint8_t>& from) {
    constexpr std::size_t piece = std::size_t{1} << 23U;
    constexpr int most_threads = 4;
    const std::size_t size = std::min(to.size(), from.size());
    const nb::gil_scoped_release released;
#pragma omp parallel for num_threads(std::min(most_threads, omp_get_max_threads())) if (size > \
                                                                                        piece)
    for (std::size_t first = 0; first < size; first += piece) {
        std::copy_n(from.data() + first, std::min(piece, size - first), to.data() + first);
    }
}

nb::object to_columns(Vectors vectors) {
    if (vectors.empty()) {
        return nb::none();
    }
    return to_numpy(std::move(vectors.values))
        .attr("reshape")(vectors.count, vectors.rows)
        .attr("T");
}

nb::dict load(const std::filesystem::path& source) {
    Problem problem = without_gil([&] { return load_problem(source, Values::real_or_complex); });
    nb::dict parts;
    parts["shape"] = nb::make_tuple(problem.matrix.rows(), problem.matrix.column_count);
    parts["offsets"] = to_numpy(std::move(problem.matrix.row_offsets));
    parts["columns"] = to_numpy(std::move(problem.matrix.columns));
    parts["values"] = to_numpy(std::move(problem.matrix.values));
    parts["rhs"] = to_columns(std::move(problem.rhs));
    parts["imaginary"] = to_numpy(std::move(problem.imaginary.matrix));
    parts["imaginary_rhs"] = to_columns(std::move(problem.imaginary.rhs));
    parts["near_nullspace"] = to_columns(std::move(problem.near_nullspace));
    parts["block_size"] = problem.block_size;
    parts["warnings"] = to_texts(problem.warnings);
    return parts;
}

}  // namespace
}  // namespace wavelane::python

NB_MODULE(_core, module) {  // NOLINT: the macro takes the module by value.
    using namespace wavelane::python;
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate);

    module.attr("version") = wavelane::version();
    module.def("copy_bytes", copy_bytes);
    module.def("list_devices", devices);
    module.def("load_problem", load);
    module.def("read_vectors", [](const std::filesystem::path& source) {
        std::vector<std::string> warnings;
        const auto note = [&](const std::string& warning) { warnings.push_back(warning); };
        wavelane::Vectors imaginary;
        const nb::object columns = to_columns(without_gil([&] {
            return wavelane::read_vectors(source, std::nullopt, {note, true, &imaginary});
        }));
        return nb::make_tuple(columns, to_columns(std::move(imaginary)), to_texts(warnings));
    });
    bind_solver(module);
    bind_heat(module);
    bind_amr(module);
    bind_electrode(module);
}
