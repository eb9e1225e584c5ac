package dev.sluice.command;

import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import dev.sluice.fleet.Scenario;
import dev.sluice.fleet.Simulation;
import dev.sluice.history.HistoryWriter;
import dev.sluice.history.Progress;
import dev.sluice.schema.Cause;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.sim.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import me.tongfei.progressbar.ProgressBar;
import org.jspecify.annotations.Nullable;

/**
 * Runs a scenario for a command: with a progress bar, a history file if asked, and a word on what
 * went wrong.
 */
final class Trials {
  private Trials() {}

  static Trial run(Scenario scenario, @Nullable Path history, Output output) throws IOException {
    return run(scenario, history, output, record -> {});
  }

  static Trial run(
      Scenario scenario, @Nullable Path history, Output output, Consumer<HistoryRecord> reader)
      throws IOException {
    Map<String, String> parked = new LinkedHashMap<>();
    String policy = Names.of(Settings.POLICY.in(scenario.settings()));
    Trial trial;
    try (ProgressBar bar = Progress.bar(policy, scenario.jobs());
        HistoryWriter writer =
            history == null
                ? null
                : new HistoryWriter(history, List.of(Simulation.POOL), scenario.metadata())) {
      trial =
          Trial.of(
              scenario,
              record -> {
                watch(record.getDecision(), bar, parked);
                reader.accept(record);
                if (writer != null) {
                  writer.accept(record);
                }
              });
      if (writer != null) {
        writer.finish();
      }
    }
    parked.entrySet().stream()
        .findFirst()
        .ifPresent(
            first ->
                output.warn(
                    "%s: %s of the jobs could never run, such as %s: %s"
                        .formatted(policy, parked.size(), first.getKey(), first.getValue())));
    trial
        .checker()
        .violations()
        .first()
        .forEach(violation -> output.warn(policy + ": " + violation));
    return trial;
  }

  private static void watch(
      @Nullable Decision decision, ProgressBar bar, Map<String, String> parked) {
    if (decision != null && decision.getKind() == DecisionKind.FINISH) {
      bar.step();
      parked.remove(decision.getJob());
    } else if (decision != null
        && (decision.getCause() == Cause.NEVER_FITS || decision.getKind() == DecisionKind.REJECT)) {
      parked.put(decision.getJob(), decision.getReason());
    }
  }
}
