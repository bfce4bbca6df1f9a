#include "studies/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <iterator>
#include <system_error>

namespace wavelane::tools::studies {
namespace {

volatile std::sig_atomic_t caught_signal = 0;
volatile std::sig_atomic_t running_child = 0;

template <class Number>
Number or_throw(Number returned, const char* what) {
    if (returned < 0) {
        throw std::system_error(errno, std::generic_category(), what);
    }
    return returned;
}

void write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        text.remove_prefix(or_throw(TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size())),
                                    "cannot pass on a result"));
    }
}

/// The child gets `farewell` when the parent ends, however that happens.
pid_t fork_bound(int farewell) {
    const pid_t parent = getpid();
    const pid_t child = or_throw(fork(), "cannot start a process");
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, farewell) != 0 || getppid() != parent)) {
        _exit(1);
    }
    return child;
}

int wait_for(pid_t child) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status;
}

/// A message ends in a null byte, and is answered by one.
[[noreturn]] void serve(int socket, const std::function<void(const Send&)>& work) noexcept {
    // A terminal sends its Ctrl-C to both processes.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_DFL);
    std::signal(SIGALRM, SIG_DFL);
    // What a driver prints must not get into the JSON.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    work([socket](std::string_view message) {
        alarm(0);
        write_all(socket, std::string(message) + '\0');
        char answer = 0;
        TEMP_FAILURE_RETRY(read(socket, &answer, 1));
    });
    _exit(0);
}

void listen_to(int socket, const Send& receive) {
    std::string message;
    std::array<char, 4096> buffer{};
    for (ssize_t length = 0;
         (length = TEMP_FAILURE_RETRY(read(socket, buffer.data(), buffer.size()))) > 0;) {
        message.append(buffer.data(), length);
        if (message.back() == '\0') {
            message.pop_back();
            receive(message);
            message.clear();
            send(socket, "", 1, MSG_NOSIGNAL);
        }
    }
}

/// A file in memory.
class Scratch {
public:
    Scratch() = default;
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { close(descriptor_); }

    [[nodiscard]] int descriptor() const { return descriptor_; }
    [[nodiscard]] std::string text() const {
        std::ifstream file(fmt::format("/proc/self/fd/{}", descriptor_));
        return {std::istreambuf_iterator<char>(file), {}};
    }

private:
    int descriptor_ =
        or_throw(memfd_create("wavelane", MFD_CLOEXEC), "cannot make a file in memory");
};

}  // namespace

int run_in_child(const std::function<void(const Send&)>& work, const Send& receive) {
    std::array<int, 2> ends{};
    or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()),
             "cannot start a process");
    const pid_t child = fork_bound(SIGKILL);
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0) {
        serve(ends[1], work);
    }
    running_child = child;
    const auto finish = [&] {
        running_child = 0;
        close(ends[0]);
        return wait_for(child);
    };
    try {
        if (caught_signal != 0) {
            kill(child, SIGKILL);
        }
        listen_to(ends[0], receive);
    } catch (...) {
        kill(child, SIGKILL);
        finish();
        throw;
    }
    return finish();
}

std::string describe_ending(int status) {
    if (!WIFSIGNALED(status)) {
        return fmt::format("its process ended with the code {}", WEXITSTATUS(status));
    }
    return WTERMSIG(status) == SIGKILL
               ? "its process was killed, perhaps for want of memory"
               : fmt::format("its process crashed ({})", strsignal(WTERMSIG(status)));
}

void catch_interruptions() {
    const auto handler = [](int number) {
        caught_signal = number;
        if (const pid_t child = running_child; child > 0) {
            kill(child, SIGKILL);
        }
    };
    std::signal(SIGINT, handler);
    std::signal(SIGTERM, handler);
    // If it were ignored, how a child ended would be lost.
    std::signal(SIGCHLD, SIG_DFL);
}

int interruption() {
    return caught_signal;
}

Finished run_program(std::vector<std::string> words) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    const Scratch output;
    const Scratch errors;
    const pid_t child = fork_bound(SIGTERM);
    if (child == 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output.descriptor(), STDOUT_FILENO);
        dup2(errors.descriptor(), STDERR_FILENO);
        execvp(arguments.front(), arguments.data());
        _exit(127);
    }
    const int status = wait_for(child);
    return {status, output.text(), errors.text()};
}

}  // namespace wavelane::tools::studies
