#include "validate/validate.h"

#include "support/prefetch.h"
#include "validate/stack_findings.h"
#include "validate/stitch.h"

namespace proflens {

void validate_and_repair(RawProfile& raw, const LoadOptions& options) {
  options.report("Checking stacks", -1);
  std::vector<Sample>& samples = raw.profile.samples;
  const bool stitches = options.stitch && options.repair && !raw.first_stack_pointer.empty();
  const std::vector<StackId> stitched = stitches ? stitch_stacks(raw) : std::vector<StackId>();

  std::optional<FrameWitness> witness(std::in_place, raw, options.jobs);
  // With no build-id, the addresses are the only evidence of a rebuilt binary.
  if (const std::vector<ModuleId> misfits = witness->misfit_modules(); !misfits.empty()) {
    for (const ModuleId module : misfits) {
      raw.profile.modules[module].status = BinaryStatus::mismatched;
      raw.code[module] = {raw.code[module].kind, nullptr, raw.code[module].symbols};
    }
    witness.emplace(raw, options.jobs);
  }

  const IdVector<StackId, RepairedStack> repaired = repair_stacks(raw, *witness);
  StackFindings findings(raw, *witness, options.repair, options.demangle);
  for (std::size_t index = 0; index < samples.size(); ++index) {
    Sample& sample = samples[index];
    constexpr std::size_t look_ahead = 16;
    if (index + look_ahead < samples.size()) prefetch(&repaired[samples[index + look_ahead].stack], 0);
    const StackId checked = stitches ? stitched[index] : sample.stack;
    findings.count(sample, repaired[checked], checked != sample.stack);
    if (!options.repair || repaired[checked].stack == sample.stack) continue;
    if (options.keep_recorded_stacks) sample.recorded_stack = sample.stack;
    sample.stack = repaired[checked].stack;
  }
  for (Finding& finding : findings.findings()) raw.profile.findings.push_back(std::move(finding));
}

}  // namespace proflens
