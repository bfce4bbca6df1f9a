#include "report/papers.hpp"

#include <algorithm>
#include <set>

namespace wavelane::report {
namespace {

const std::vector<std::string_view> accelerators{"cuda", "sycl:gpu", "fpga"};

Paper multigrid_paper() {
    const auto setting = [](std::string_view workload, const char* key, const char* value) {
        return Side{workload, {{key, value}}};
    };
    const Side threaded{"solve", {{"threads", "all"}}, {"cpu"}};
    const Side through_sycl{"solve", {}, {"sycl:cpu"}};
    const Side accelerated{"solve", {}, accelerators};
    return {
        "Siefert, Olivier, Voskuilen and Young: MultiGrid on FPGA Using Data Parallel C++",
        "multigrid",
        {{"Smoother: single-task over parallel-for", 1.43e-3 / 7.52e-4, "table I; Stratix 10 SX",
          "laplace2d", setting("smoother", "launch", "single-task"),
          setting("smoother", "launch", "parallel-for")},
         {"Smoother: Gauss-Seidel over Chebyshev", 6.51e-2 / 7.52e-4,
          "table II, post-smoothing; Stratix 10 SX", "laplace2d",
          setting("smoother", "smoother", "sgs"), setting("smoother", "smoother", "chebyshev")},
         {"Restriction: transposed over stored", 1.49e-2 / 5.17e-4, "table III; Stratix 10 SX",
          "laplace2d", setting("restriction", "restriction", "transposed"),
          setting("restriction", "restriction", "stored")},
         {"Coarse solve: uncached over cached loads", 4.35e-4 / 4.25e-4, "table V; Stratix 10 SX",
          "laplace2d", setting("coarse-solve", "coarse-loads", "uncached"),
          setting("coarse-solve", "coarse-loads", "cached")},
         {"Laplace2D: one thread over all", 1.92e-4 / 8.88e-5,
          "table VI; 18 cores of a Xeon W-2295", "laplace2d", setting("solve", "threads", "1"),
          setting("solve", "threads", "all")},
         {"Brick3D: one thread over all", 4.22e-3 / 4.85e-4, "table VI; 18 cores of a Xeon W-2295",
          "brick3d", setting("solve", "threads", "1"), setting("solve", "threads", "all")},
         {"Laplace2D: SYCL over OpenMP on the CPU", 1.91e-3 / 8.88e-5,
          "table VI; 18 cores of a Xeon W-2295", "laplace2d", through_sycl, threaded},
         {"Brick3D: SYCL over OpenMP on the CPU", 3.01e-3 / 4.85e-4,
          "table VI; 18 cores of a Xeon W-2295", "brick3d", through_sycl, threaded},
         {"Laplace2D: accelerator over CPU", 7.76e-3 / 8.88e-5,
          "table VI; Stratix 10 SX over 18 Xeon cores", "laplace2d", accelerated, threaded},
         {"Brick3D: accelerator over CPU", 6.00e-1 / 4.85e-4,
          "table VI; Stratix 10 SX over 18 Xeon cores", "brick3d", accelerated, threaded}}};
}

Paper jacobi_report() {
    return {"Isotton: OPTIMA deliverable D3.2, 1st Version of Finite Element Methods",
            "vectors",
            {{"SpMV: accelerator over CPU (one core in the paper, all threads in ours)",
              99.9 / 48.1,
              "section 4, Emilia_923; Alveo U280 over one core of a Xeon Gold 6234",
              "",
              {"spmv", {}, accelerators},
              {"spmv", {}, {"cpu"}}}}};
}

Paper heat_slides() {
    const Side structured{"heat", {{"grid", "structured"}}};
    const Side in_order{"heat", {{"grid", "unstructured"}, {"shuffle", "0"}}};
    const Side shuffled{"heat",
                        {{"grid", "unstructured"}, {"shuffle", "full"}, {"reorder", "off"}}};
    const auto launched = [](Side side, const char* launch) {
        side.settings["launch"] = launch;
        return side;
    };
    const Side on_cpu{"heat", structured.settings, {"cpu"}};
    const Side accelerated{"heat", structured.settings, accelerators};
    return {
        "Storkey, Wright and Gray: Experiences of Porting Structured and Unstructured Stencil "
        "Applications to FPGA using SYCL",
        "heat",
        {{"Unstructured over structured", 88.60 / 15.27, "table 1; EPYC 7713", "", in_order,
          structured},
         {"Full shuffle over none", 95.96 / 88.60, "table 1; EPYC 7713", "", shuffled, in_order},
         {"Structured: parallel-for over single-task", 252.90 / 208.42, "table 1; Stratix 10 MX",
          "", launched(structured, "parallel-for"), launched(structured, "single-task")},
         {"Unstructured: parallel-for over single-task", 8566.28 / 2074.41,
          "table 1; Stratix 10 MX", "", launched(in_order, "parallel-for"),
          launched(in_order, "single-task")},
         {"Structured: accelerator over CPU", 252.90 / 15.27,
          "table 1, parallel-for; Stratix 10 MX over EPYC 7713", "", accelerated, on_cpu},
         {"Joules: unstructured over structured", 17.33 / 2.92, "table 2; EPYC 7713", "", in_order,
          structured, Measure::joules},
         {"Joules, structured: accelerator over CPU", 6.02 / 2.92,
          "table 2, parallel-for; Stratix 10 MX (Quartus' estimate) over EPYC 7713", "",
          accelerated, on_cpu, Measure::joules}}};
}

Paper amr_slides() {
    const auto with = [](const char* key, const char* value) {
        return Side{"amr", {{key, value}}};
    };
    return {
        "Sandia National Laboratories: slides on miniAMR with oneAPI",
        "amr",
        {{"A wait for each block, over overlapped launches", 13.076 / 13.041,
          "slide 15, flattened over buffered; Arria 10", "default", with("strategy", "per-block"),
          with("strategy", "overlapped")},
         {"No unrolling over two pipelines", 3.0975 / 2.4785, "slide 15; Arria 10",
          "increased-blocks", with("unroll", "1"), with("unroll", "2")},
         {"Eight pipelines over two", 2.5129 / 2.4785, "slide 15; Arria 10", "increased-blocks",
          with("unroll", "8"), with("unroll", "2")},
         {"Overlapped launches: accelerator over CPU (one core in the slides, all threads in ours)",
          3.0975,
          "slide 15; Arria 10 over one core of a Xeon Gold 6128",
          "increased-blocks",
          {"amr", {{"strategy", "overlapped"}}, accelerators},
          {"amr", {{"strategy", "overlapped"}}, {"cpu"}}}}};
}

Paper metalwalls_slides() {
    return {
        "Prouveur, Haefele, Kenter and Voss: FPGA acceleration for HPC supercapacitor "
        "simulations",
        "electrode",
        {{"Joules: GPU over FPGA",
          2,
          "the results slide; a GPU of like silicon over VU9P",
          "",
          {"electrode", {}, {"cuda", "sycl:gpu"}},
          {"electrode", {}, {"fpga"}},
          Measure::joules}}};
}

bool matches(const Entry& entry, const Side& side) {
    const Result& result = *entry.result;
    const auto is_kind = [&result](std::string_view id) { return result.device.starts_with(id); };
    const auto is_set = [&entry](const auto& pair) {
        return entry.setting(pair.first) == pair.second;
    };
    return result.workload == side.workload && std::ranges::all_of(side.settings, is_set) &&
           (side.devices.empty() || std::ranges::any_of(side.devices, is_kind));
}

/// Whether they agree in each setting that both have, but for those that the ratio changes.
bool are_alike(const Entry& above, const Entry& below, const Published& published) {
    return above.result->problem == below.result->problem &&
           std::ranges::all_of(above.result->settings, [&](const auto& setting) {
               const std::string& key = setting.first;
               return published.above.settings.contains(key) ||
                      published.below.settings.contains(key) || below.setting(key).empty() ||
                      below.setting(key) == setting.second;
           });
}

std::vector<const Entry*> candidates(const Survey& survey, const Paper& paper,
                                     const Published& published, const Side& side) {
    // Far more than a study has. Pairing takes the square of this.
    constexpr std::size_t max_candidates = 500;
    std::vector<const Entry*> found;
    for (const Job& job : survey.jobs) {
        if (job.first().study != paper.study ||
            !job.first().problem.starts_with(published.problem)) {
            continue;
        }
        for (const Entry& entry : job.entries) {
            if (found.size() < max_candidates && entry.counts() && !entry.is_peer() &&
                amount_of(entry, published.measure) > 0 && matches(entry, side)) {
                found.push_back(&entry);
            }
        }
    }
    return found;
}

}  // namespace

const std::vector<Paper>& papers() {
    static const std::vector all{multigrid_paper(), jacobi_report(), heat_slides(), amr_slides(),
                                 metalwalls_slides()};
    return all;
}

std::vector<Pair> pairs_for(const Survey& survey, const Paper& paper, const Published& published) {
    const std::vector<const Entry*> aboves = candidates(survey, paper, published, published.above);
    const std::vector<const Entry*> belows = candidates(survey, paper, published, published.below);
    const bool on_one_device = published.above.devices.empty();
    std::vector<Pair> pairs;
    std::set<const Platform*> served;
    // A device is set against its own host, and only failing that against another.
    for (const bool own_host : {true, false}) {
        for (const Entry* above : aboves) {
            const auto below = std::ranges::find_if(belows, [&](const Entry* other) {
                return (!on_one_device || other->platform == above->platform) &&
                       (!own_host || other->platform->host == above->platform->host) &&
                       are_alike(*above, *other, published);
            });
            if (below != belows.end() && served.insert(above->platform).second) {
                pairs.push_back({above, *below});
            }
        }
    }
    return pairs;
}

}  // namespace wavelane::report
