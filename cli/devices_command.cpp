#include <CLI/CLI.hpp>
#include <memory>

#include "command.hpp"
#include "common_flags.hpp"
#include "support/console.hpp"
#include "support/json_output.hpp"
#include "support/output_file.hpp"
#include "support/text_output.hpp"

namespace wavelane::cli {
namespace {

constexpr const char* devices_examples = R"(Examples:
  wavelane devices
  wavelane devices --device cuda:1    # exits with 3 unless that GPU starts)";

struct DevicesFlags {
    CommonFlags common;
    std::string output;
};

ExitCode list(const DevicesFlags& flags) {
    check_outputs({{flags.output, {".json"}}});
    Json json = common_json(flags.common, DeviceChoice(flags.common).or_cpu());
    json["devices"] = Json::array();
    json["missing"] = Json::array();
    std::string report;

    const DeviceList found = list_devices();
    for (const DeviceInfo& device : found.devices) {
        json["devices"].push_back({{"id", device.id}, {"name", device.name}});
        report += labelled_line(device.id, device.name);
    }
    for (const MissingBackend& missing : found.missing) {
        json["missing"].push_back({{"backend", missing.backend}, {"reason", missing.reason}});
        report += labelled_line(missing.backend, "not available: " + missing.reason);
    }

    if (!flags.output.empty()) {
        write_text_file(flags.output, json_text(json));
    }
    print_output(flags.common.json ? json_text(json) : report);
    return ExitCode::success;
}

}  // namespace

Command add_devices_command(CLI::App& program) {
    const auto flags = std::make_shared<DevicesFlags>();
    CLI::App* command = program.add_subcommand("devices", "List the devices of this machine");
    command->footer(devices_examples);
    command->add_option("-o,--output", flags->output, "Write the list to a .json file")
        ->option_text("FILE");
    add_common_flags(*command, flags->common);
    return {command, [flags] { return list(*flags); }};
}

}  // namespace wavelane::cli
