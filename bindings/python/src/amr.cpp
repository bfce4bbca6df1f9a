#include "wavelane/amr.hpp"

#include "support.hpp"

namespace wavelane::python {
namespace {

AmrObject amr_object(nb::handle given) {
    Keywords keywords(given.attr("__dict__"));
    AmrObject object;
    keywords.read("type", object.type);
    keywords.read("bounce", object.bounce);
    keywords.read("centre", object.centre);
    keywords.read("velocity", object.velocity);
    keywords.read("half_size", object.half_size);
    keywords.read("growth", object.growth);
    return object;
}

AmrOptions amr_options(Keywords& keywords) {
    AmrOptions options;
    keywords.read("cells", options.cells);
    keywords.read("roots", options.roots);
    keywords.read("ranks", options.ranks);
    keywords.read("max_blocks", options.max_blocks);
    keywords.read("num_refine", options.num_refine);
    keywords.read("block_change", options.block_change);
    keywords.read("refine_freq", options.refine_freq);
    keywords.read("uniform_refine", options.uniform_refine);
    keywords.read("refine_ghost", options.refine_ghost);
    keywords.read("num_vars", options.num_vars);
    keywords.read("stencil", options.stencil);
    keywords.read("stages_per_ts", options.stages_per_ts);
    keywords.read("num_tsteps", options.num_tsteps);
    keywords.read("time", options.time);
    keywords.read("checksum_freq", options.checksum_freq);
    keywords.read("error_tol", options.error_tol);
    return options;
}

nb::dict amr(const nb::list& objects, nb::dict given) {
    Keywords keywords(std::move(given));
    AmrOptions options = amr_options(keywords);
    const DeviceChoice choice(keywords);
    keywords.finish();
    for (const nb::handle object : objects) {
        options.objects.push_back(amr_object(object));
    }
    Signals signals;
    const auto poll = [&](const auto&... /*news*/) { signals.poll(); };
    AmrResult result = without_gil([&] {
        options.check();
        constexpr double updates_per_nonzero = 300;
        const double work =
            choice.id == "auto" ? options.estimate_updates() / updates_per_nonzero : 0;
        return run_amr(choice.open(work), options, {poll, poll});
    });

    std::vector<Index> blocks;
    for (const auto& [level, place] : result.fields.blocks()) {
        blocks.insert(blocks.end(), {level, place[0], place[1], place[2]});
    }
    const nb::dict regrids;
    for (const AmrRegrid& regrid : result.regrids) {
        regrids[nb::int_(regrid.step)] = nb::tuple(nb::cast(regrid.blocks));
    }
    nb::dict fields;
    fields["blocks"] = to_numpy(std::move(blocks));
    fields["cells"] = options.cells;
    fields["regrids"] = regrids;
    fields["steps"] = result.steps;
    fields["updates"] = result.updates;
    fields["largest_change"] = result.largest_change;
    fields["seconds"] = result.total_seconds;
    fields["failure"] =
        result.failure ? nb::object(nb::make_tuple(result.failure->variable, result.failure->change,
                                                   result.failure->step))
                       : nb::none();
    fields["fields"] = nb::cast(std::move(result.fields));
    return fields;
}

}  // namespace

void bind_amr(nb::module_& module) {
    nb::class_<AmrFields>(module, "AmrFields")
        .def("values",
             [](const AmrFields& fields, int variable) {
                 return to_numpy(without_gil([&] { return fields.values(variable); }));
             })
        .def("write_vtk", [](const AmrFields& fields, const std::filesystem::path& path) {
            without_gil([&] { fields.write_vtk(path); });
        });
    module.def("run_amr", amr);
}

}  // namespace wavelane::python
