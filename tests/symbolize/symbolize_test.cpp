// symbolize_test.cpp: raw stacks become named ones, with findings for the code that has no names.
#include "symbolize/symbolize.h"

#include <fmt/core.h>

#include "binary/binary_finder.h"
#include "builders/catch.h"
#include "builders/drawn_profile.h"
#include "builders/scratch.h"
#include "model/invariants.h"
#include "support/text.h"
#include "symbolize/demangle.h"

namespace proflens::test {
namespace {

struct Recording {
  RawProfile raw;
  MetricId cycles = raw.profile.metrics.add({"cycles"});
  ModuleId app = module(
      {"/opt/app"},
      {.symbols = std::make_shared<SymbolTable>(
           std::vector<Symbol>{{Address(0x10), Address(0x20), "main"}, {Address(0x20), Address(0x30), "_Z4workv"}},
           nullptr)});

  ModuleId module(Module description, ModuleCode code = {}) {
    raw.code.add(std::move(code));
    return raw.profile.modules.add(std::move(description));
  }
  static RawFrame at(ModuleId module, std::uint64_t address, FrameKind kind = FrameKind::instruction) {
    return {module, kind, Origin::recorded, Address(address)};
  }
  StackId stack(const std::vector<RawFrame>& frames) {
    StackId node;
    for (const RawFrame& frame : frames) node = raw.stacks.child(node, raw.frames.add(frame));
    return node;
  }
  Sample& sample(const std::vector<RawFrame>& frames, Cost weight) {
    return raw.profile.samples.emplace_back(Sample{.weight = weight, .stack = stack(frames), .metric = cycles});
  }
  Profile finish() {
    Profile profile = symbolize(std::move(raw), {});
    check_and_total(profile);
    return profile;
  }
};

}  // namespace

TEST_CASE_METHOD(Recording, "frames get their functions, and evidence gives no frame") {
  // This return address is the first byte of work(): main ends with a call that never returns.
  const RawFrame caller = at(app, 0x20, FrameKind::return_address);
  sample({{.kind = FrameKind::unwound_to_entry}, caller, at(app, 0x14, FrameKind::link_register), at(app, 0x20)}, 1);
  sample({{.kind = FrameKind::truncated}, caller, {.kind = FrameKind::missing_frames}, at(app, 0x30)}, 2);
  sample({at({}, 0x20)}, 4);
  sample({{.kind = FrameKind::ran_out_of_dump}}, 8);
  const StackId recorded = stack({at(app, 0x21)});
  sample({caller, {app, FrameKind::instruction, Origin::repaired, Address(0x21)}}, 16).recorded_stack = recorded;

  const Profile profile = finish();
  CHECK(stacks_of(profile) ==
        Stacks{{"main;work()", 17}, {"[truncated];main;[missing frames];[unknown]", 2}, {"[unknown]", 12}});
  CHECK(profile.functions[profile.function_of(profile.samples[1].stack)].module == app);
  CHECK(!profile.functions[profile.function_of(profile.samples[2].stack)].module);
  CHECK(profile.stacks.label(profile.samples[4].stack).origin() == Origin::repaired);
  CHECK(profile.function_of(profile.samples[4].recorded_stack) == id_of(profile, "work()"));
  CHECK(profile.findings.empty());
}

TEST_CASE_METHOD(Recording, "each module without names has a finding, with its share of each event") {
  const ModuleId missing = module({"/lib/lib gone.so", "abcd", BinaryStatus::missing});
  const ModuleId wrong = module({"/lib/new.so", "ef01", BinaryStatus::mismatched, "/lib/new.so"});
  const ModuleId stripped = module({"/lib/bare.so", "2345", BinaryStatus::stripped}, raw.code[app]);
  const ModuleId kernel = module({"[kernel.kallsyms]", "", BinaryStatus::stripped}, {ModuleKind::kernel});
  const ModuleId jit = module({"/tmp/perf-7.map", "", BinaryStatus::missing}, {ModuleKind::jit});
  module({"/lib/idle.so", "", BinaryStatus::missing});
  sample({at(missing, 1), at(app, 0x10), at(missing, 2), at(kernel, 3)}, 30);
  sample({at(jit, 1), at(missing, 1)}, 20);
  sample({at(wrong, 1)}, 1);
  sample({at(stripped, 1)}, 9);
  sample({at(stripped, 0x10)}, 40);
  const MetricId faults = raw.profile.metrics.add({"faults"});
  sample({at(wrong, 1)}, 5).metric = faults;

  const Profile profile = finish();
  std::vector<std::string> found;
  for (const Finding& finding : profile.findings) {
    found.push_back(fmt::format("{} {} {} {:.2f}", profile.metrics[finding.metric].name, finding.code,
                                name_of(finding.severity), finding.share));
    CHECK(contains(finding.message, finding.modules.at(0)));
  }
  CHECK(found == std::vector<std::string>{"cycles missing-binary warning 0.50", "cycles wrong-binary note 0.01",
                                          "cycles missing-symbols note 0.09",
                                          "cycles hidden-kernel-symbols warning 0.30",
                                          "cycles missing-jit-map warning 0.20", "faults wrong-binary warning 1.00"});
  CHECK(contains(profile.findings.at(0).fix, "--binary 'DIR/lib gone.so'"));
}

TEST_CASE_METHOD(Recording, "only branches that are calls become arcs") {
  const Scratch scratch;
  scratch.write("a.s", R"(.globl _start
    .type _start, @function; _start: call spin; .size _start, 5
    .type spin, @function;   spin: jnz spin; call spin; ret; .size spin, 8)");
  scratch.run("clang-19 --target=x86_64-linux-gnu -nostdlib -static -fuse-ld=lld a.s -o app");
  const auto binary = BinaryFinder({}, "").open(scratch.path("app"));
  const ModuleId program = module({"app"}, {.binary = binary});
  const auto branch = [&](std::uint64_t from, std::uint64_t to, std::uint64_t count) {
    const std::uint64_t start = binary->image().entry_point().value;
    raw.branches.push_back({raw.frames.add(at(program, start + from)), raw.frames.add(at(program, start + to)), count});
  };
  branch(0, 5, 1);
  branch(0, 5, 2);
  branch(5, 5, 100);  // the loop
  branch(7, 5, 10);
  branch(12, 12, 1000);  // a return

  const Profile profile = finish();
  std::map<std::string, std::uint64_t> calls;
  for (const Arc& arc : profile.graph.arcs) {
    calls[profile.functions[profile.locations[arc.site].function].name + ">" + profile.functions[arc.callee].name] +=
        arc.calls;
  }
  CHECK(calls == std::map<std::string, std::uint64_t>{{"_start>spin", 3}, {"spin>spin", 10}});
  CHECK(profile.graph.has_call_counts);
}

TEST_CASE("C++ and Rust names are demangled, with their suffixes") {
  const std::pair<const char*, const char*> names[] = {
      {"main", "main"},
      {"_Z5parsePKc", "parse(char const*)"},
      {"_Z5parsePKc.isra.0", "parse(char const*).isra.0"},
      {"_Znwm@plt", "operator new(unsigned long)@plt"},
      {"_Z3fooI8._anon_0EvT_.isra.0", "void foo<._anon_0>(._anon_0).isra.0"},
      {"_Z3foov._omp_fn.0", "foo()._omp_fn.0"},
      {"_Z3nop", "nop"},
      {"_Zbroken", "_Zbroken"},
      {"_Run", "_Run"},
      // As GCC 12 mangles it; c++filt gives the same.
      {"_ZSt9__fill_a1IhEN9__gnu_cxx11__enable_ifIXsrSt9__is_byteIT_E7__valueEvE6__typeEPS3_S7_RKS3_",
       "__gnu_cxx::__enable_if<std::__is_byte<unsigned char>::__value, void>::__type std::__fill_a1<unsigned char>("
       "unsigned char*, unsigned char*, unsigned char const&)"},
      {"_ZN4demo5parse17h0123456789abcdefE", "demo::parse"},
      {"_ZN4demo5parse17h0123456789abcdefE.llvm.42", "demo::parse.llvm.42"},
      {"_ZN35_$LT$demo..A$u20$as$u20$demo..B$GT$3run28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE",
       "<demo::A as demo::B>::run::{{closure}}"},
      {"_RNvCs1234_4demo5parse", "demo::parse"}};
  for (const auto& [symbol, name] : names) CHECK(demangle(symbol) == name);
}

TEST_CASE("a name that would expand or nest without bound stays mangled") {
  // Each parameter is a pair of the one before.
  std::string doubling = "_Z1f1PIiiE";
  for (const char previous : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    doubling += fmt::format("S_IS{0}_S{0}_E", previous);
  }
  CHECK(demangle(doubling.substr(0, 20)) == "f(P<int, int>, P<P<int, int>, P<int, int>>)");
  CHECK(demangle(doubling) == doubling);
  const std::string deep = "_Z1f" + std::string(8000, 'P') + "i";
  CHECK(demangle(deep) == deep);
}

}  // namespace proflens::test
