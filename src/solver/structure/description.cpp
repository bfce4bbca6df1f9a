#include "solver/structure/description.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace wavelane::solver {
namespace {

std::string counted(GlobalIndex count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string words_for(const Multipliers& multipliers, GlobalIndex rows) {
    const GlobalIndex left = multipliers.count - multipliers.split_off_count;
    const std::string others = left > 0 ? ", beside " + counted(left, "more multiplier") : "";
    switch (multipliers.kind) {
        case Multipliers::Kind::constraints:
            return counted(multipliers.split_off_count, "constraint") + " that can be eliminated" +
                   others;
        case Multipliers::Kind::border:
            return "a border of " + counted(multipliers.split_off_count, "constraint row") + others;
        case Multipliers::Kind::field:
            return fmt::format("a saddle point of {} unknowns and {} pressures or multipliers",
                               rows - multipliers.count, multipliers.count);
        case Multipliers::Kind::irregular:
            break;
    }
    return counted(multipliers.count, "row") + " with a zero on the diagonal";
}

std::string_view numbering_of(const Nodes& nodes) {
    if (nodes.layout.stride > 0) {
        return ", numbered by component";
    }
    return nodes.layout.places != nullptr && !nodes.in_place ? ", in no regular order" : "";
}

std::string words_for(const Nodes& nodes, bool are_cells) {
    std::string words = fmt::format("{} unknowns to a {}{}", nodes.block(),
                                    are_cells ? "cell" : "node", numbering_of(nodes));
    if (are_cells && nodes.suits_cpr()) {
        return words + fmt::format("; number {}, counted from 0, is like a pressure",
                                   nodes.pressure.value_or(0));
    }
    return nodes.has_translations && !are_cells
               ? words + "; they are like the displacements of a solid"
               : words;
}

}  // namespace

std::string structure_of(const PreparedSystem& system) {
    const Structure& structure = system.stored().structure();
    std::vector<std::string> clauses;
    if (structure.given_fields() > 0) {
        clauses.push_back(counted(structure.given_fields(), "given field"));
    }
    if (const Multipliers* multipliers = structure.multipliers()) {
        clauses.push_back(words_for(*multipliers, system.stored().total_rows()));
    }
    if (const Nodes* nodes = structure.nodes()) {
        clauses.push_back(words_for(*nodes, structure.has_cells()));
    }
    if (const Nodes* species = structure.species()) {
        clauses.push_back(fmt::format("{} weakly coupled unknowns to a node{}", species->block(),
                                      numbering_of(*species)));
    }
    return fmt::format("{}", fmt::join(clauses, "; "));
}

}  // namespace wavelane::solver
