#include "wavelane/amr.hpp"

#include "amr/cases.hpp"
#include "kernels/amr/list.hpp"
#include "kernels/linalg/list.hpp"
#include "rtl/fixture.hpp"

namespace wavelane::test {
namespace {

using kernels::amr::Across;
using kernels::amr::BlockShape;
using kernels::amr::Link;
using kernels::amr::Stages;
using kernels::amr::Sweep;

/// These hold tiles of up to 32 octets.
constexpr Builds amr_builds{rtl::make_small_exact_amr_model, rtl::make_small_quick_amr_model};
constexpr int given_quarters = 5;

/// No mesh has these, but they put every kind of neighbour beside every other.
std::vector<Link> random_links(Index blocks, Across last_kind, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<Link> links(Offset{blocks} * kernels::amr::faces);
    for (std::size_t k = 0; k < links.size(); ++k) {
        Link& link = links[k];
        link.across = static_cast<Across>(random() % (static_cast<unsigned>(last_kind) + 1));
        link.quarter = random() % 4;
        for (Index& block : link.blocks) {
            block = static_cast<Index>(
                link.across == Across::boundary
                    ? k / kernels::amr::faces
                    : random() % (link.across >= Across::given ? given_quarters : blocks));
        }
    }
    return links;
}

Buffer<double> amounts_on(Executor& device, Offset size, unsigned seed) {
    Vector values = random_vector(static_cast<Index>(size), seed);
    std::ranges::transform(values, values.begin(), [](double value) { return std::abs(value); });
    return {device, values};
}

TEST(SweepEngine, TakesAnyTilesThroughStagesOfBothStencils) {
    for (const BlockShape& shape :
         {BlockShape{1, 1, 1}, {3, 3, 3}, {1, 16, 2}, {5, 1, 3}, {2, 4, 1}}) {
        for (const int sweeps_per_stage : {1, 3}) {
            SCOPED_TRACE(testing::Message() << shape.cells() << " cells, " << sweeps_per_stage);
            const auto stages = [&](Executor& device, Results& results) {
                constexpr Index blocks = 5;
                constexpr int variables = 2;
                const int checks = sweeps_per_stage == 1 ? 2 : 1;
                const Buffer<Link> links(device,
                                         random_links(blocks, Across::finer, shape.cells()));
                const Buffer<double> field =
                    amounts_on(device, Offset{blocks} * variables * shape.cells(), 1);
                const Buffer<double> spare(device, field.size());
                const Buffer<double> sums(device, Offset{checks} * variables * blocks);
                device.launch(blocks * variables, Stages{shape,
                                                         links.data(),
                                                         blocks,
                                                         variables,
                                                         field.data(),
                                                         spare.data(),
                                                         spare.size(),
                                                         {4, 2, sweeps_per_stage},
                                                         3,
                                                         sums.data()});
                results.take(device, field);
                results.take_rounded(device, sums);
            };
            expect_like_reference(stages, amr_builds);
        }
    }
}

TEST(SweepEngine, SweepsSomeBlocksWithGivenGhosts) {
    for (const auto& [first, count] : {std::pair(0, 1), {30, 3}, {59, 1}}) {
        const auto sweep = [first = first, count = count](Executor& device, Results& results) {
            constexpr BlockShape shape{3, 2, 5};
            constexpr Index blocks = 60;
            constexpr int variables = 3;
            const Offset stride = Offset{blocks} * shape.cells();
            const Buffer<Link> links(device, random_links(blocks, Across::given_coarser, first));
            const Buffer<double> from = amounts_on(device, variables * stride, 1);
            const Buffer<double> to = amounts_on(device, from.size(), 2);
            const Buffer<double> given = amounts_on(device, 1000, 3);
            const Buffer<double> sums = amounts_on(device, Offset{variables} * (blocks + 1), 4);
            device.launch(count * variables, Sweep{shape,
                                                   links.data(),
                                                   first,
                                                   count,
                                                   from.data(),
                                                   to.data(),
                                                   stride,
                                                   {kernels::amr::all_axes, 0.3},
                                                   sums.data(),
                                                   blocks + 1,
                                                   {given.data(), variables + 1, 1}});
            results.take(device, to);
            results.take_rounded(device, sums);
        };
        expect_like_reference(sweep, amr_builds);
    }
}

/// Returns what the simulation reports.
Simulation expect_cpus_values(const AmrOptions& options) {
    const Device device = Device::open("fpga-sim");
    const AmrResult expected = run_amr(Device::open("cpu", {.portable_kernels = true}), options);
    const AmrResult found = run_amr(device, options);
    Simulation simulation = device.simulation().value_or(Simulation{});
    EXPECT_GT(found.checksums, 0);
    EXPECT_LT(found.largest_change, 1e-13);
    for (const int variable : {0, options.num_vars - 1}) {
        expect_same_bits({found.fields.values(variable)}, {expected.fields.values(variable)});
    }
    return simulation;
}

AmrOptions refined_corner(std::array<int, 3> cells, int variables, int stages) {
    return {.cells = cells,
            .num_refine = 2,
            .objects = {{3, 0, {-0.1, 0, 0}, {}, {0.2, 0.2, 0.2}}},
            .num_vars = variables,
            .stages_per_ts = stages,
            .num_tsteps = 1};
}

TEST(WholeRuns, OfAmrGiveTheCpusValuesOnEverySchedule) {
    std::vector runs{uniform_27(), refined_corner({2, 12, 12}, 2, 3)};
    for (const AmrSchedule schedule : {AmrSchedule::per_variable, AmrSchedule::overlapped}) {
        runs.push_back(refined_corner({4, 2, 6}, 2, 1));
        runs.back().schedule = schedule;
        runs.back().host_copies = schedule == AmrSchedule::per_variable;
    }
    for (const AmrOptions& options : runs) {
        EXPECT_THAT(expect_cpus_values(options).host_kernels,
                    testing::IsSubsetOf({"amr checksum", "amr transfer"}));
    }
}

TEST(WholeRuns, OfAmrUpdateFourValuesACycle) {
    const AmrOptions options{.num_refine = 0, .stages_per_ts = 10, .num_tsteps = 1};
    EXPECT_LT(expect_cpus_values(options).cycles, 10 * 40 * 1000 / 4);
}

TEST(WholeRuns, OfAmrNameTheSweepOfBlocksThatAreTooLarge) {
    AmrOptions options{.cells = {2, 128, 128},
                       .num_refine = 0,
                       .num_vars = 1,
                       .stages_per_ts = 1,
                       .num_tsteps = 1};
    EXPECT_THAT(expect_cpus_values(options).host_kernels, testing::ElementsAre("amr checksum"));
    options.cells[2] += 2;
    EXPECT_THAT(expect_cpus_values(options).host_kernels, testing::Contains("amr stages"));
}

TEST(Driver, ChangesTheImageAndKeepsTheMemory) {
    Executor device = simulate(rtl::make_solver_model());
    const Buffer<Link> links(device, random_links(1, Across::boundary, 0));
    const Buffer<double> x(device, Vector(8, 1));
    const Buffer<double> y(device, 8);
    device.launch(8, kernels::Axpy{2, x.data(), x.data()});
    const std::int64_t cycles = device.simulation().value_or(Simulation{}).cycles;
    device.launch(
        1,
        Sweep{{1, 1, 1}, links.data(), 0, 1, x.data(), y.data(), 8, {kernels::amr::all_axes, 1}});
    EXPECT_EQ(device.reduce(8, kernels::Sum{{}, y.data()}), 8 * 7 * 3);
    const Simulation simulation = device.simulation().value_or(Simulation{});
    EXPECT_GT(simulation.cycles, 3 * cycles);
    EXPECT_THAT(simulation.host_kernels, testing::IsEmpty());
}

}  // namespace
}  // namespace wavelane::test
