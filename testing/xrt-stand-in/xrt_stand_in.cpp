// A stand-in for XRT's libxrt_coreutil.so.2 that runs a compiled kernel, and is strict where a card is.

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr unsigned CARDS = 4;
constexpr int PORTS = 2;
constexpr int RESULTS_PORT = 1;
// Neither is 0 or its port's index, so a host that guesses is caught.
constexpr uint32_t MEMORY_GROUPS[PORTS] = {3, 2};
constexpr size_t MAX_BUFFER_BYTES = size_t(1) << 30;
constexpr size_t GUARD_BYTES = 4096;
constexpr size_t UUID_BYTES = 16;
constexpr unsigned char POISON = 0xDB;
constexpr char MAGIC[8] = "xclbin2";

enum SyncDirection { TO_DEVICE = 0, FROM_DEVICE = 1 };
enum RunState { COMPLETED = 4, RUN_ERROR = 5, ABORTED = 6 };

using Handle = void *;

// A failure that a correct host can meet, or (a fault) one that shows the host or the kernel to be wrong.
struct Failure {
    int code;
    bool is_fault;
    std::string reason;
};

void refuse_unless(bool condition, int code, const std::string &reason) {
    if (!condition) throw Failure{code, false, reason};
}

void require(bool condition, const char *fault) {
    if (!condition) throw Failure{EINVAL, true, fault};
}

struct Card {
    std::shared_ptr<void> library;
    unsigned char uuid[UUID_BYTES] = {};
    bool kernel_is_open = false;
    bool is_running = false;
};

struct Device {
    Card *card;
};

struct ComputeUnit {
    Handle device;
    Card *card;
    void (*function)(const uint32_t *, uint32_t *);
    int (*run_state)();
};

struct Buffer {
    Handle device;
    uint32_t group;
    std::vector<unsigned char> host;
    std::vector<unsigned char> guarded_memory;
    bool is_in_use;

    unsigned char *memory() { return guarded_memory.data() + GUARD_BYTES; }

    void check_access(size_t size, size_t offset) const {
        require(!is_in_use, "the buffer belongs to a run that has not been waited for");
        require(size > 0 && size <= host.size() && offset <= host.size() - size, "the range is outside the buffer");
    }

    bool guards_are_intact() const {
        static const std::vector<unsigned char> guard(GUARD_BYTES, POISON);
        return std::equal(guard.begin(), guard.end(), guarded_memory.begin()) &&
               std::equal(guard.begin(), guard.end(), guarded_memory.end() - GUARD_BYTES);
    }
};

struct Run {
    enum Phase { IDLE, STARTED, AWAITED };
    Handle kernel;
    Handle buffers[PORTS];
    Phase phase;
};

// Handles are serial numbers, never reused, so a closed one or one of another kind is always noticed.
template <typename Object> struct Table {
    std::map<Handle, Object> objects;

    Handle add(Object object, uintptr_t serial) {
        return objects.emplace(reinterpret_cast<Handle>(serial), std::move(object)).first->first;
    }

    Object &operator[](Handle handle) {
        auto found = objects.find(handle);
        require(found != objects.end(), "a handle is closed, unset or of the wrong kind");
        return found->second;
    }

    void check(Handle handle) { (*this)[handle]; }

    bool any_refers_to(Handle Object::*owner, Handle handle) const {
        return std::any_of(objects.begin(), objects.end(), [&](auto &entry) { return entry.second.*owner == handle; });
    }
};

struct Runtime {
    std::mutex mutex;
    Card cards[CARDS];
    Table<Device> devices;
    Table<ComputeUnit> kernels;
    Table<Buffer> buffers;
    Table<Run> runs;
    uintptr_t serial = 0;
    int faults = 0;

    int open_handles() const {
        return int(devices.objects.size() + kernels.objects.size() + buffers.objects.size() + runs.objects.size());
    }

    ~Runtime() {
        if (open_handles() > 0) std::fprintf(stderr, "[XRT stand-in] %d handles were leaked\n", open_handles());
    }
} runtime;

// Runs `body` under the lock. As in XRT, a failure is explained on stderr and the caller gets only a code.
template <typename Body> int status_of(const char *function, Body body) {
    std::lock_guard<std::mutex> lock(runtime.mutex);
    try {
        body();
        return 0;
    } catch (const Failure &failure) {
        runtime.faults += failure.is_fault;
        std::fprintf(stderr, "[XRT stand-in] %s%s: %s\n", failure.is_fault ? "FAULT in " : "", function,
                     failure.reason.c_str());
        return -failure.code;
    } catch (const std::bad_alloc &) {
        return -ENOMEM;
    }
}

template <typename Object, typename Make> Handle handle_of(const char *function, Table<Object> &table, Make make) {
    Handle handle = nullptr;
    status_of(function, [&] { handle = table.add(make(), ++runtime.serial); });
    return handle;
}

template <typename Record> Record record_at(const std::string &image, size_t offset) {
    refuse_unless(offset <= image.size() && sizeof(Record) <= image.size() - offset, EINVAL, "the xclbin is cut short");
    Record record;
    std::memcpy(&record, &image[offset], sizeof record);
    return record;
}

// g++ marks the statics of templates and inline functions as unique, and all copies of a library would share them.
void weaken_unique_symbols(std::string &image) {
    refuse_unless(image.compare(0, SELFMAG, ELFMAG) == 0, EINVAL, "the xclbin does not hold a shared library");
    const auto header = record_at<ElfW(Ehdr)>(image, 0);
    for (size_t index = 0; index < header.e_shnum; ++index) {
        const auto section = record_at<ElfW(Shdr)>(image, header.e_shoff + index * sizeof(ElfW(Shdr)));
        if (section.sh_type != SHT_DYNSYM) continue;
        for (size_t at = section.sh_offset; at - section.sh_offset < section.sh_size; at += sizeof(ElfW(Sym))) {
            auto symbol = record_at<ElfW(Sym)>(image, at);
            if (ELF64_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE) continue;
            symbol.st_info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(symbol.st_info));
            std::memcpy(&image[at], &symbol, sizeof symbol);
        }
    }
}

// The loader shares libraries by name and inode, so each instance needs a file of its own.
std::shared_ptr<void> load_private_instance(std::string image) {
    weaken_unique_symbols(image);
    const char *folder = std::getenv("TMPDIR");
    std::string path = folder && *folder ? folder : "/tmp";
    path += "/xrt-stand-in-" + std::to_string(++runtime.serial) + "-XXXXXX";
    const int file = mkstemp(&path[0]);
    refuse_unless(file >= 0, EIO, "cannot create " + path);
    const bool is_written = write(file, image.data(), image.size()) == ssize_t(image.size());
    close(file);
    void *library = is_written ? dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
    unlink(path.c_str());
    refuse_unless(is_written, EIO, "cannot write " + path);
    refuse_unless(library, EINVAL, library ? "" : dlerror());
    return std::shared_ptr<void>(library, dlclose);
}

std::string library_in_xclbin(const char *path) {
    std::ifstream file(path, std::ios::binary);
    refuse_unless(file.is_open(), ENOENT, std::string("cannot open ") + path);
    std::ostringstream contents;
    contents << file.rdbuf();
    const std::string xclbin = contents.str();
    refuse_unless(xclbin.compare(0, sizeof MAGIC, MAGIC, sizeof MAGIC) == 0, EINVAL, "the file is not an xclbin");
    return xclbin.substr(sizeof MAGIC);
}

} // namespace

extern "C" {

int stand_in_open_handles() {
    std::lock_guard<std::mutex> lock(runtime.mutex);
    return runtime.open_handles();
}

int stand_in_faults() {
    std::lock_guard<std::mutex> lock(runtime.mutex);
    return runtime.faults;
}

Handle xrtDeviceOpen(unsigned index) {
    return handle_of(__func__, runtime.devices, [&] {
        refuse_unless(index < CARDS, ENODEV, "there is no card " + std::to_string(index));
        return Device{&runtime.cards[index]};
    });
}

int xrtDeviceClose(Handle device) {
    return status_of(__func__, [&] {
        runtime.devices.check(device);
        require(!runtime.kernels.any_refers_to(&ComputeUnit::device, device), "a kernel of the device is still open");
        require(!runtime.buffers.any_refers_to(&Buffer::device, device), "a buffer of the device is still allocated");
        runtime.devices.objects.erase(device);
    });
}

int xrtDeviceLoadXclbinFile(Handle device, const char *path) {
    return status_of(__func__, [&] {
        Card &card = *runtime.devices[device].card;
        require(path, "the path is null");
        refuse_unless(!card.kernel_is_open, EBUSY, "a kernel is open on the card");
        card.library = load_private_instance(library_in_xclbin(path));
        std::memcpy(card.uuid, &runtime.serial, sizeof runtime.serial);
    });
}

int xrtDeviceGetXclbinUUID(Handle device, unsigned char *uuid) {
    return status_of(__func__, [&] {
        require(uuid, "the UUID is null");
        std::memcpy(uuid, runtime.devices[device].card->uuid, UUID_BYTES);
    });
}

Handle xrtPLKernelOpenExclusive(Handle device, const unsigned char *uuid, const char *name) {
    return handle_of(__func__, runtime.kernels, [&] {
        Card &card = *runtime.devices[device].card;
        require(uuid && name, "the UUID or the name is null");
        refuse_unless(card.library && !std::memcmp(uuid, card.uuid, UUID_BYTES), EINVAL, "that xclbin is not loaded");
        refuse_unless(!card.kernel_is_open, EBUSY, "the kernel is already open");
        void *function = dlsym(card.library.get(), name);
        refuse_unless(function, ENOENT, std::string("the xclbin has no kernel ") + name);
        card.kernel_is_open = true;
        return ComputeUnit{device, &card, reinterpret_cast<decltype(ComputeUnit::function)>(function),
                      reinterpret_cast<int (*)()>(dlsym(card.library.get(), "fasi_stand_in_run_state"))};
    });
}

int xrtKernelClose(Handle kernel) {
    return status_of(__func__, [&] {
        require(!runtime.runs.any_refers_to(&Run::kernel, kernel), "a run of the kernel is still open");
        runtime.kernels[kernel].card->kernel_is_open = false;
        runtime.kernels.objects.erase(kernel);
    });
}

int xrtKernelArgGroupId(Handle kernel, int port) {
    const int status = status_of(__func__, [&] {
        runtime.kernels.check(kernel);
        require(0 <= port && port < PORTS, "the kernel has no such argument");
    });
    return status == 0 ? int(MEMORY_GROUPS[port]) : status;
}

Handle xrtBOAlloc(Handle device, size_t size, uint64_t flags, uint32_t group) {
    return handle_of(__func__, runtime.buffers, [&] {
        require(runtime.devices[device].card->library != nullptr, "the card has no memory until it is programmed");
        require(size > 0 && flags == 0, "the buffer is empty or has flags");
        require(std::count(MEMORY_GROUPS, MEMORY_GROUPS + PORTS, group) > 0, "the card has no such memory group");
        refuse_unless(size <= MAX_BUFFER_BYTES, ENOMEM, "the card is out of memory");
        using Bytes = std::vector<unsigned char>;
        return Buffer{device, group, Bytes(size, POISON), Bytes(size + 2 * GUARD_BYTES, POISON), false};
    });
}

int xrtBOFree(Handle buffer) {
    return status_of(__func__, [&] {
        require(!runtime.buffers[buffer].is_in_use, "the buffer belongs to a run that has not been waited for");
        runtime.buffers.objects.erase(buffer);
    });
}

int xrtBOWrite(Handle handle, const void *source, size_t size, size_t offset) {
    return status_of(__func__, [&] {
        Buffer &buffer = runtime.buffers[handle];
        buffer.check_access(size, offset);
        require(source, "the source is null");
        std::memcpy(&buffer.host[offset], source, size);
        // Stale words could pass for the right ones.
        std::memset(buffer.memory() + offset, POISON, size);
    });
}

int xrtBORead(Handle handle, void *destination, size_t size, size_t offset) {
    return status_of(__func__, [&] {
        Buffer &buffer = runtime.buffers[handle];
        buffer.check_access(size, offset);
        require(destination, "the destination is null");
        std::memcpy(destination, &buffer.host[offset], size);
    });
}

int xrtBOSync(Handle handle, int direction, size_t size, size_t offset) {
    return status_of(__func__, [&] {
        Buffer &buffer = runtime.buffers[handle];
        buffer.check_access(size, offset);
        require(direction == TO_DEVICE || direction == FROM_DEVICE, "the direction is unknown");
        if (direction == TO_DEVICE) {
            std::memcpy(buffer.memory() + offset, &buffer.host[offset], size);
        } else {
            std::memcpy(&buffer.host[offset], buffer.memory() + offset, size);
        }
    });
}

Handle xrtRunOpen(Handle kernel) {
    return handle_of(__func__, runtime.runs, [&] {
        runtime.kernels.check(kernel);
        return Run{kernel, {}, Run::IDLE};
    });
}

int xrtRunClose(Handle run) {
    return status_of(__func__, [&] {
        require(runtime.runs[run].phase == Run::IDLE, "the run has not been waited for");
        runtime.runs.objects.erase(run);
    });
}

int xrtRunSetArg(Handle handle, int port, ...) {
    va_list rest;
    va_start(rest, port);
    const Handle buffer = va_arg(rest, Handle);
    va_end(rest);
    return status_of(__func__, [&] {
        Run &run = runtime.runs[handle];
        require(run.phase == Run::IDLE, "the run has not been waited for");
        require(0 <= port && port < PORTS, "the kernel has no such argument");
        require(runtime.buffers[buffer].device == runtime.kernels[run.kernel].device, "the buffer is another device's");
        require(runtime.buffers[buffer].group == MEMORY_GROUPS[port], "the buffer is in the wrong memory group");
        run.buffers[port] = buffer;
    });
}

int xrtRunStart(Handle handle) {
    return status_of(__func__, [&] {
        Run &run = runtime.runs[handle];
        Card &card = *runtime.kernels[run.kernel].card;
        require(!card.is_running, "the last run has not been waited for");
        for (Handle buffer : run.buffers) runtime.buffers.check(buffer);
        for (Handle buffer : run.buffers) runtime.buffers[buffer].is_in_use = true;
        card.is_running = true;
        run.phase = Run::STARTED;
    });
}

// The kernel runs here, without the lock. Nothing that it uses can be closed or changed until the run is idle again.
int xrtRunWait(Handle handle) {
    Run *run = nullptr;
    ComputeUnit *kernel = nullptr;
    Buffer *buffers[PORTS] = {};
    const int refusal = status_of(__func__, [&] {
        run = &runtime.runs[handle];
        require(run->phase == Run::STARTED, "the run has not been started");
        run->phase = Run::AWAITED;
        kernel = &runtime.kernels[run->kernel];
        for (int port = 0; port < PORTS; ++port) buffers[port] = &runtime.buffers[run->buffers[port]];
    });
    if (refusal != 0) return ABORTED;

    Buffer &results = *buffers[RESULTS_PORT];
    kernel->function(reinterpret_cast<const uint32_t *>(buffers[0]->memory()),
                     reinterpret_cast<uint32_t *>(results.memory()));
    const int state = kernel->run_state ? kernel->run_state() : COMPLETED;
    std::memset(results.host.data(), POISON, results.host.size());

    const int overrun = status_of(__func__, [&] {
        run->phase = Run::IDLE;
        kernel->card->is_running = false;
        for (Buffer *buffer : buffers) buffer->is_in_use = false;
        for (Buffer *buffer : buffers) require(buffer->guards_are_intact(), "the kernel wrote outside a buffer");
    });
    return overrun != 0 ? RUN_ERROR : state;
}

} // extern "C"
