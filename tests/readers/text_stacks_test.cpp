// text_stacks_test.cpp: folded stacks and the text of `perf script`.
#include <fmt/core.h>

#include <random>

#include "readers/reading.h"

using namespace proflens;
using namespace proflens::test;

namespace {

const std::string script = R"(Web Content 2 71/72 [003] 10.000100:        500 cpu-clock: 
	    1010 café+0x10 (inlined)
	    1010 run<a, b>(int (*)(int))+0x10 (/opt/my app (deleted))
	    2000 main+0x4 (/opt/my app (deleted))

dd 80/80 [000] 10.000350:         20 sched:sched_switch: prev_comm=dd prev_pid=80 ==> next_comm=swapper
	ffffffff81000010 __schedule+0x3 ([kernel.kallsyms])
	       0 [unknown] ([unknown])

)";

}  // namespace

TEST_CASE("folded stacks read the same however they were saved") {
  const std::string text = "# mode: wall\nmain;café 2;f(int, char) 3\nmain 4\nmain;café 2;f(int, char)\t5\n";
  const Stacks expected{{"main", 4}, {"main;café 2;f(int, char)", 8}};
  CHECK(stacks_of(read_bytes(text)) == expected);
  for (const std::string& form : saved_forms_of(text)) {
    CHECK(stacks_of(read_bytes(form)) == expected);
    CHECK(read_bytes(form).findings.empty());
  }
}

TEST_CASE("a private method at the root is no comment") {
  CHECK(stacks_of(read_bytes("#name 3\n")) == Stacks{{"#name", 3}});
  CHECK(stacks_of(read_bytes("#\n# pid 12\n#made 2024-01-01\n#name 3\n#name;f 4\nmain 5\n")) ==
        Stacks{{"#name", 3}, {"#name;f", 4}, {"main", 5}});
}

TEST_CASE("lines that share the start of a name do not share its frame") {
  std::mt19937 random(3);
  Stacks expected;
  std::string text;
  for (int line = 0; line < 3000; ++line) {
    std::string stack;
    for (unsigned depth = 1 + random() % 5; depth > 0; --depth)
      stack += std::string(1 + random() % 3, 'a') + (depth > 1 ? ";" : "");
    expected[stack] += line;
    text += fmt::format("{} {}\n", stack, line);
  }
  CHECK(stacks_of(read_bytes(text)) == expected);
}

TEST_CASE("fractional weights add up exactly") {
  const auto total_of = [](const std::string& text) {
    const Metric metric = read_bytes(text).metrics.front();
    return plain_cost(metric.total, metric);
  };
  CHECK(total_of("a 0.1\nb 0.2\nc 3\n") == "3.3");
  CHECK(total_of("a 1e+06\nb 2.5e-3\nc -.5\n") == "999999.5025");
  CHECK(total_of("a 0.30000000000000004\n") == "0.3");
  CHECK(total_of("a 9223372036854775807\n") == "9223372036854775807");
  CHECK(contains(error_of("a 9223372036854775807\nb 1\n"), "64 bits"));
  CHECK(contains(error_of("a 1e300\n"), "64 bits"));
}

TEST_CASE("a folded file that is damaged, cut or differential says so") {
  CHECK(contains(error_of("a;b 1\na;b\nc 2\n"), "line 2: "));
  CHECK(contains(error_of("a;b 1\ra;c 2\r"), "carriage return"));
  CHECK(contains(error_of("# mode: wall\ra;c 2\r"), "carriage return"));
  CHECK(codes_of(read_bytes("a;b 1\na;b")) == "unfinished-file");
  CHECK(codes_of(read_bytes("a;b 1 2\na;c 3 4\n")) == "two-counts");
  CHECK(contains(error_of("Dear reader,\nthis is a letter.\n"), "not a profile"));
}

TEST_CASE("names that look like another format are still folded stacks") {
  for (const char* stack : {"gmon_start;f", "Thread 12 pool: run;f", "<module>;f", "events;f", "cmd:a;f", "dead beef;f",
                            "events::main;f", "creator::run"}) {
    for (const char* weight : {"7", "7 ", "7.0"})
      CHECK(stacks_of(read_bytes(fmt::format("{} {}\n", stack, weight))) == Stacks{{stack, 7}});
  }
}

TEST_CASE("perf script gives events, threads, times, modules and inline frames") {
  const Profile profile = read_bytes(script);
  CHECK(stacks_of(profile) == Stacks{{"main;run<a, b>(int (*)(int));café", 500}});
  CHECK(stacks_of(profile, MetricId(1)) == Stacks{{"[unknown];__schedule", 20}});
  CHECK(profile.metrics.front() == Metric{.name = "cpu-clock", .unit = "ns", .total = 500, .samples = 1});
  CHECK(profile.metrics.back().name == "sched:sched_switch");
  CHECK(profile.threads.front() == Thread{71, 72, "Web Content 2"});
  CHECK(profile.module_path(profile.functions[id_of(profile, "café")].module) == "/opt/my app (deleted)");
  CHECK(profile.stacks.label(profile.samples.front().stack).inlined());
  CHECK(profile.clock_origin == 10'000'100'000);
  CHECK(profile.samples.back().time == 250'000);
  CHECK(profile.samples.front().cpu == 3);
  CHECK(stacks_of(read_bytes(script, {.inlines = false})) == Stacks{{"main;run<a, b>(int (*)(int))", 500}});
  for (const std::string& form : saved_forms_of(script)) {
    CHECK(read_bytes(form).samples == profile.samples);
    CHECK(stacks_of(read_bytes(form)) == stacks_of(profile));
    CHECK(read_bytes(form).findings.empty());
  }
}

TEST_CASE("perf script is read whichever fields were asked for") {
  const std::string chain = "\n\t 10 leaf (/a)\n\t 20 main (/a)\n\n";
  for (const char* line : {"app 7 1.5: cycles: ", "app 7 cycles: ", "app  7 ", " 7257 ", "",
                           "app 7/7 K 1.000000001: cycles:u: ", "cycles: "}) {
    INFO(line);
    CHECK(stacks_of(read_bytes(fmt::format("{0}{1}{0}{1}", line, chain))) == Stacks{{"main;leaf", 2}});
  }
  CHECK(stacks_of(read_bytes("worker 1 7          9 cycles: " + chain)) == Stacks{{"main;leaf", 9}});
  for (const char* line :
       {"     cc1 7 1.5:          1 cycles:            401000 leaf+0x1 (/a)\n", "           401000 leaf\n",
        "cycles:            401000 leaf\n", "a 7 1.5: faults:      7f0000001000 data (/a)           401000 leaf (/a)\n",
        "              dd            401000 leaf\n", "         1            401000 leaf\n",
        "              dd     7            401000 leaf\n"}) {
    INFO(line);
    CHECK(stacks_of(read_bytes(std::string(line) + line)) == Stacks{{"leaf", 2}});
  }
  CHECK(stacks_of(read_bytes("           400523\n           4004ed\n           400523\n")) == Stacks{{"[unknown]", 3}});
  const Profile with_lines = read_bytes(
      "a 7 1.0: PERF_RECORD_COMM exec: a:7/7\na 7 1.5: cycles: \n\t10 leaf\n  a.h:3 (inlined)\n\t10 main (/a)\n  "
      "a.c:9\n");
  CHECK(stacks_of(with_lines) == Stacks{{"main;leaf", 1}});
  CHECK(with_lines.locations[with_lines.stacks.label(with_lines.samples.at(0).stack).location()].line == 3);
}

TEST_CASE("the fields that perf script prints last are no part of a name, and no sample") {
  const std::string fields =
      GENERATE(" insn: 48 01 d0", " ilen: 2", " ilen: 2 insn: 7e dc", " ABI:2    AX:0x1a    BX:0x7f ",
               " \t IPC: 0.50 (1/2) ", " 0x4005/0x4004/P/-/-/0  0x4006/0x4005/P/-/-/0 ");
  for (const char* sample : {"app 7 1.5: cycles:            401000 leaf+0x1 (/a)", "app     7            401000 leaf",
                             "           401000 leaf", "app 7 1.5: cycles: \n\t 10 leaf (/a)\n", "\n\t 10 leaf\n"}) {
    INFO(sample << fields);
    const Profile profile = read_bytes(fmt::format("{0}{1}\n{0}{1}\n", sample, fields));
    CHECK(stacks_of(profile) == Stacks{{"leaf", 2}});
    CHECK(profile.findings.empty());
  }
}

TEST_CASE("fields of perf script that have no label end at the module") {
  for (const char* fields : {"               0", " N/A 2M", "f+0x1(/a)/g+0x2(/a)/P/-/-/0 "}) {
    for (const std::string module : {"/a", "[kernel.kallsyms]", "/a (deleted)"}) {
      const Profile profile =
          read_bytes(fmt::format("app 7 1.5: cycles:            401000 leaf+0x1 ({}){}\n", module, fields));
      CHECK(stacks_of(profile) == Stacks{{"leaf", 1}});
      CHECK(profile.module_path(profile.functions.front().module) == module);
    }
  }
}

TEST_CASE("perf script's time of day is no part of a thread's name") {
  for (const char* rest : {"1.5:          1 cycles: ", "         1 cycles: ", "         1 ", ""}) {
    INFO(rest);
    const Profile profile =
        read_bytes(fmt::format("app 7 [003] 2024-05-01 12:30:00.123456 {}           401000 leaf\n", rest));
    CHECK(stacks_of(profile) == Stacks{{"leaf", 1}});
    CHECK(profile.threads.front() == Thread{7, 7, "app"});
  }
}

TEST_CASE("the output of perf report is not taken for an empty profile") {
  CHECK(contains(error_of("# ========\n#\n# Samples: 9  of event 'cycles'\n#\n    99.00%  app  app  [.] leaf\n"),
                 "`perf report`"));
}

TEST_CASE("perf script's warnings are skipped, and a cut sample is left out") {
  const Profile noisy = read_bytes("Warning:\nProcessed 12 events and lost 1 chunks!\n\n" + script);
  CHECK(noisy.samples.size() == 2);
  CHECK(codes_of(noisy) == "skipped-records");
  for (const char* place : {"own])", "witch: prev", "hedule+"}) {
    const Profile cut = read_bytes(script.substr(0, script.rfind(place)));
    CHECK(cut.samples.size() == 1);
    CHECK(codes_of(cut) == "unfinished-file");
  }
}
