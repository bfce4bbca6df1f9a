#pragma once

#include "electrode_files/samples.hpp"
#include "io/file_fixture.hpp"
#include "wavelane/electrode_files.hpp"

namespace wavelane::test {

class ElectrodeFiles : public FileFixture {
protected:
    static ElectrodeInput metalwalls(const std::string& runtime = runtime_inpt,
                                     const std::string& data = data_inpt) {
        file(runtime, "runtime.inpt");
        file(data, "data.inpt");
        return read_metalwalls("");
    }

    static ElectrodeInput lammps(const std::string& data = lammps_data,
                                 const std::string& low = "type=3",
                                 const std::string& high = "type=4") {
        return read_lammps_data(file(data, "cell.data"), {{low, -1, 1.8}, {high, 0.5, 2, 1, 18}},
                                false);
    }

    template <typename Read>
    static void expect_refused(const std::string& sample, Read read,
                               const std::vector<Mistake>& mistakes) {
        for (const Mistake& mistake : mistakes) {
            const std::string text = changed(sample, mistake.before, mistake.after);
            EXPECT_THAT(refusal([&] { read(text); }), testing::HasSubstr(mistake.message));
        }
    }
};

template <typename Item, typename Member>
std::vector<Member> each(const std::vector<Item>& items, Member Item::*member) {
    std::vector<Member> values;
    values.reserve(items.size());
    for (const Item& item : items) {
        values.push_back(item.*member);
    }
    return values;
}

}  // namespace wavelane::test
