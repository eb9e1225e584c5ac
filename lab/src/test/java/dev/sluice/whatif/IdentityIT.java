package dev.sluice.whatif;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.account.Accounts;
import dev.sluice.chaos.Run;
import dev.sluice.fleet.Scenario;
import dev.sluice.fleet.Simulation;
import dev.sluice.history.History;
import dev.sluice.history.HistoryWriter;
import dev.sluice.sim.Trial;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With nothing changed, a what-if gives back what happened. */
@Tag("computing")
class IdentityIT {
  private static final long SEEDS = Long.getLong("identity.seeds", 40);

  /** One in ten of fewer would be mostly chance. */
  private static final long LIVE_SEEDS = Math.max(SEEDS, 200);

  @TempDir Path dir;

  /**
   * A chaos run supplies the workload, with its drains, silences, holds and changes of settings.
   */
  @Test
  void exactlyForASimulatedHistoryCutAnywhere() throws IOException {
    for (long seed = 0; seed < SEEDS; seed++) {
      Scenario scenario = new Replay(History.of(chaos(seed, true), null, History.END)).unchanged();
      Path file = write(scenario.metadata(), writer -> Trial.of(scenario, writer));
      for (long cutMs :
          List.of(new SplittableRandom(seed).nextLong(150_000, 400_000), History.END)) {
        Comparison comparison = unchanged(History.of(file, null, cutMs));

        assertThat(comparison.neverEnded()).as("seed %d", seed).isZero();
        assertThat(comparison.unchanged().figures())
            .as("seed %d, cut at %d", seed, cutMs)
            .usingRecursiveComparison()
            .ignoringFields("policy", "placement")
            .isEqualTo(comparison.actual().figures());
      }
    }
  }

  /**
   * The misses in the mean completion time, as parts of it: their median, and the one that nine in
   * ten stay within.
   */
  @Tag("slow")
  @ParameterizedTest(name = "faults: {0}")
  @CsvSource({"false, 0.01, 0.10", "true, 0.07, 0.45"})
  void withinAToleranceForALiveOne(boolean faults, double median, double mostly)
      throws IOException {
    List<Double> misses = new ArrayList<>();
    for (long seed = 0; seed < LIVE_SEEDS; seed++) {
      long cutMs =
          seed % 2 == 0 ? History.END : new SplittableRandom(seed).nextLong(150_000, 400_000);
      History history = History.of(chaos(seed, faults), null, cutMs);
      Accounts accounts = new Accounts();
      history.read(accounts);
      if (accounts.jobs().isEmpty()) {
        continue; // The scheduler was down from before the first job until the cut.
      }
      Comparison comparison = unchanged(history);
      if (comparison.actual().figures().meanJctS() != null) {
        misses.add(comparison.missS() / comparison.actual().figures().meanJctS());
      }
    }
    Collections.sort(misses);
    System.out.printf(
        "Faults %s: %d histories, median miss %.4f, nine in ten within %.4f, worst %.4f%n",
        faults,
        misses.size(),
        misses.get(misses.size() / 2),
        misses.get(misses.size() * 9 / 10),
        misses.get(misses.size() - 1));

    assertThat(misses.get(misses.size() / 2)).isLessThan(median);
    assertThat(misses.get(misses.size() * 9 / 10)).isLessThan(mostly);
  }

  private Path chaos(long seed, boolean faults) throws IOException {
    return write(
        Map.of(),
        writer -> {
          if (faults) {
            Run.of(seed, writer);
          } else {
            Run.withoutFaults(seed, writer);
          }
        });
  }

  private Path write(Map<String, String> metadata, Consumer<HistoryWriter> run) throws IOException {
    Path file = Files.createTempDirectory(dir, "").resolve("history.avro");
    try (HistoryWriter writer = new HistoryWriter(file, List.of(Simulation.POOL), metadata)) {
      run.accept(writer);
      writer.finish();
    }
    return file;
  }

  private static Comparison unchanged(History history) throws IOException {
    Replay replay = new Replay(history);
    return replay.compare(Trial.of(replay.unchanged()), List.of(), Long.MIN_VALUE);
  }
}
