package dev.sluice.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("computing")
class ChaosIT {
  @TempDir Path dir;

  @Test
  void aFixedSetOfRunsBreaksNoRuleAndHasEveryFaultAndDecision() {
    Campaign campaign = Campaign.of(0, 200, () -> {});

    assertThat(campaign.failures()).isEmpty();
    assertThat(campaign.neverHappened()).isEmpty();
  }

  /**
   * A role past a model's limit, two jobs that displaced each other, a promise that outlived its
   * terms, and turns that undid all work.
   */
  @ParameterizedTest
  @ValueSource(longs = {1574, 8841, 9466, 16297})
  void seedsThatOnceFailedPass(long seed) {
    assertThat(Campaign.of(seed, 1, () -> {}).failures()).isEmpty();
  }

  @Test
  void aSeedRepeatsItsRun() {
    assertThat(Run.of(7)).isEqualTo(Run.of(7)).isNotEqualTo(Run.of(8));
  }

  /** Each bug is compiled into a copy of one engine class, which a new JVM finds first. */
  @Tag("slow")
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      overbooks a device       | cluster/Space  | sign * shape.milliOn(deviceMemoryMib) | sign * (shape.gpus() == 2 ? 0 : shape.milliOn(deviceMemoryMib)) | checker:
      starts before a release  | engine/model/Ledger | taken(node.free, worker, held)        | taken(node.free, worker, held - stopping)                       | checker:
      splits a gang            | engine/round/lifecycle/WorkerEnds | job.isResizable() && left >= job.spec().minWorkers() | left >= 1                                          | splits the gang
      forgets state in restore | engine/model/Worker | worker.confirmed = stored.confirmed() | worker.confirmed = false                                        | and again as
      lets a job be overtaken  | engine/round/reserve/FirstInLine | Set<Job> served = new HashSet<>(admitted); | Set<Job> served = new HashSet<>(admitted); if (true) return false;                                                     | priority (never started)
      reclaims too little      | engine/round/preempt/VictimSearch | !guaranteed && need.isGuaranteed() | false                                           | guarantee (never started)

      """)
  void aPlantedBugIsFoundWithin200Runs(
      String bug, String file, String right, String wrong, String finding) throws Exception {
    Path original =
        Path.of(
            System.getProperty("sluice.home"), "engine/src/main/java/dev/sluice", file + ".java");
    String source = Files.readString(original);
    assertThat(source).containsOnlyOnce(right);
    Path mutant =
        Files.writeString(dir.resolve(original.getFileName()), source.replace(right, wrong));
    String classpath = System.getProperty("java.class.path");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(
                    null,
                    null,
                    null,
                    "-proc:none",
                    "-nowarn",
                    "-cp",
                    classpath,
                    "-d",
                    dir.toString(),
                    mutant.toString()))
        .isZero();

    Process search =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                dir + File.pathSeparator + classpath,
                FirstFailure.class.getName(),
                finding)
            .redirectErrorStream(true)
            .start();

    assertThat(new String(search.getInputStream().readAllBytes(), UTF_8))
        .as(bug)
        .contains("Found in run");
  }

  static final class FirstFailure {
    private FirstFailure() {}

    public static void main(String[] finding) {
      LongStream.range(0, 200)
          .mapToObj(
              seed ->
                  finding[0].contains("never started")
                      ? new Run.Result(seed, List.of(), Liveness.of(seed), Map.of(), Map.of())
                      : Run.of(seed))
          .filter(
              run ->
                  Stream.concat(run.violations().stream(), run.stuck().stream())
                      .anyMatch(violation -> violation.contains(finding[0])))
          .findFirst()
          .ifPresent(run -> System.out.println("Found in run " + run.seed()));
    }
  }
}
