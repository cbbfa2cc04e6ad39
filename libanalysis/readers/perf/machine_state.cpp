#include "readers/perf/machine_state.h"

#include <sys/mman.h>

#include <algorithm>

#include "support/text.h"

namespace proflens::perf {
namespace {

bool is_anonymous(std::string_view path) {
  constexpr std::string_view prefixes[] = {
      "//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "[heap]", "[stack", "[anon"};
  return path.empty() ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return path.starts_with(prefix); });
}

TaskId read_task(ByteCursor& body) { return {body.read<std::int32_t>(), body.read<std::int32_t>()}; }

}  // namespace

void MachineState::on_mmap(const Record& record, ByteCursor body) {
  const TaskId id = read_task(body);
  const ProcessAddress start(body.u64());
  const std::uint64_t size = std::min(body.u64(), UINT64_MAX - start.value);
  const std::uint64_t file_offset = body.u64();
  std::string build_id;
  bool is_code = !record.has(misc::data_mapping);
  if (record.type == RecordType::mmap2) {
    const Bytes identity = body.take(24);
    if (record.has(misc::has_build_id)) build_id = to_hex(identity.subspan(4, std::min<std::size_t>(identity[0], 20)));
    is_code = (body.u32() & PROT_EXEC) != 0 || is_code;
    body.skip(4);
  }
  const std::string_view path = text_before_nul(body.rest());
  const Mapping mapping{start, start + size, start.value - file_offset};
  if (record.mode() == CpuMode::guest_kernel || record.mode() == CpuMode::guest_user) return;
  if (record.mode() == CpuMode::kernel || id.pid == -1) {
    map_kernel_code(mapping, file_offset, path, build_id);
  } else if (is_code) {
    map_user_code(id.pid, mapping, path, build_id);
  }
}

void MachineState::map_user_code(std::int32_t pid, Mapping mapping, std::string_view path, std::string_view build_id) {
  Process& owner = process(pid);
  if (base_name(path).starts_with("jit-") && path.ends_with(".dump")) {
    CodeModule& dump = modules_.jitdump(path, pid);
    if (owner.generated_code) owner.space.replace_module(*owner.generated_code, dump);
    owner.generated_code = &dump;
    return;
  }
  const MappedPart part{mapping.start.value - mapping.bias, mapping.end - mapping.start};
  if (is_anonymous(path)) {
    if (!owner.generated_code) owner.generated_code = &modules_.generated_code(pid);
    mapping.module = owner.generated_code;
    mapping.bias = 0;
  } else if (path == "[vdso]") {
    mapping.module = &modules_.vdso(mapping.start, build_id, part);
    // Old kernels give its address as its offset.
    mapping.bias = mapping.start.value;
  } else {
    mapping.module = &modules_.file(path, build_id, part);
  }
  owner.space.map(mapping);
}

void MachineState::map_kernel_code(Mapping mapping, std::uint64_t reference, std::string_view path,
                                   std::string_view build_id) {
  const KernelMapping recorded{mapping.start, mapping.end - mapping.start};
  if (path.starts_with(kernel_name) || base_name(path).starts_with("vmlinux")) {
    const std::string_view symbol = path.starts_with(kernel_name) ? path.substr(kernel_name.size()) : "_text";
    modules_.kernel(kernel_name, {recorded.start, recorded.size, std::string(symbol), ProcessAddress(reference)},
                    build_id);
  } else if (path.starts_with('/') || path.starts_with('[')) {
    mapping.module = &modules_.kernel_module(path, recorded, build_id);
    mapping.bias = 0;
    kernel_space_.map(mapping);
  }
}

void MachineState::on_kernel_symbol(ByteCursor body) {
  const ProcessAddress start(body.u64());
  const std::uint32_t size = body.u32();
  body.skip(2);
  constexpr std::uint16_t removed = 1;
  if ((body.u16() & removed) != 0) return;
  kernel_space_.map({start, start + size, 0, &modules_.add_kernel_symbol(start, size, text_before_nul(body.rest()))});
}

void MachineState::on_comm(const Record& record, ByteCursor body) {
  Task& renamed = task(read_task(body));
  renamed.name = text_before_nul(body.rest());
  renamed.thread = {};
  if (!record.has(misc::exec)) return;
  renamed.process->space.exec();
  renamed.process->generated_code = nullptr;
}

void MachineState::on_fork(const Record& record, ByteCursor body) {
  const auto [pid, parent_pid] = read_task(body);
  const auto [tid, parent_tid] = read_task(body);
  Task& child = task({pid, tid});
  // perf makes up a fork for each thread that already runs, and follows it with the true name and mappings.
  if (record.has(misc::synthesized_fork)) return;
  if (const auto parent = tasks_.find(parent_tid); parent != tasks_.end()) child.name = parent->second.name;
  child.thread = {};
  if (pid != tid || pid == parent_pid) return;
  child.process->space.inherit(process(parent_pid).space);
  child.process->generated_code = nullptr;
}

MachineState::Task& MachineState::sampled_task(TaskId id) {
  Task& sampled = task(id);
  if (!sampled.thread) {
    if (const auto leader = tasks_.find(id.pid); sampled.name.empty() && leader != tasks_.end())
      sampled.name = leader->second.name;
    if (sampled.name.empty() && id.tid == 0) sampled.name = "swapper";
    sampled.thread = builder_.thread(id.pid, id.tid, sampled.name);
  }
  return sampled;
}

MachineState::Task& MachineState::task(TaskId id) {
  if (!last_task_ || last_task_->id.tid != id.tid) last_task_ = &tasks_[id.tid];
  // A thread id can come back in another process.
  if (!last_task_->process || last_task_->id.pid != id.pid) *last_task_ = {id, &process(id.pid)};
  return *last_task_;
}

MachineState::Process& MachineState::process(std::int32_t pid) {
  const auto found = processes_.find(pid);
  return found != processes_.end() ? found->second
                                   : processes_.emplace(pid, Process{AddressSpace(last_version_)}).first->second;
}

}  // namespace proflens::perf
