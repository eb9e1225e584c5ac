package dev.sluice.sim;

import static dev.sluice.workload.Traces.trace;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.account.Figures;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Scenario;
import dev.sluice.workload.JobFile;
import dev.sluice.workload.JobRow;
import dev.sluice.workload.NodeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The simulator against the Tiresias authors' simulator and an independent implementation. */
@Tag("computing")
class ReferenceResultsIT {
  private static final String LAS =
      "policy=las tiresias.thresholds=3250,7200 tiresias.promote-factor=";

  /** A Philly workload, and the independent implementation's figures for {@code tiresias}. */
  private record Baseline(String tenant, int gpus, double meanJctS, double maxWaitH) {
    Figures under(String policy) {
      return ideal("philly/philly.csv", tenant, "1x" + gpus, "restart-cost=60s policy=" + policy)
          .figures();
    }
  }

  private static final List<Baseline> SEVEN =
      List.of(
          new Baseline("0e4a51", 64, 306_912, 430),
          new Baseline("6c71a0", 48, 217_208, 970),
          new Baseline("6214e9", 48, 124_898, 567),
          new Baseline("b436b2", 64, 161_403, 1316),
          new Baseline("ee9e8c", 128, 526_902, 1348),
          new Baseline("2869ce", 48, 1_369_340, 1988),
          new Baseline("", 512, 73_718, 765));

  static Trial ideal(String file, String tenant, String cluster, String settings) {
    List<NodeRow> nodes = NodeFile.uniform(cluster);
    List<JobRow> jobs =
        JobFile.read(trace(file), tenant.isEmpty() ? List.of() : List.of("cluster=" + tenant))
            .jobs();
    Map<String, String> changes =
        Arrays.stream(settings.replace("LAS ", LAS).split(" ", -1))
            .map(setting -> setting.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    return Trial.of(
        new Scenario(
                Scenario.IDEAL,
                Workloads.events(nodes, Workloads.submissions(jobs, nodes, List.of(), false)),
                true)
            .with(changes));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      # Philly tenant | GPUs | settings | mean JCT | median | p95 | makespan | preemptions
             | 8  | policy=strict-fifo | 1556.48 | 1410 | 3896 | 5747 | 0
             | 8  | policy=srjf        | 563.38  | 141  | 2990 | 4962 | 13
             | 8  | LAS off            | 715.27  | 149  | 3388 | 4806 | 0
             | 16 | policy=strict-fifo | 200.82  | 148  | 366  | 3335 | 0
             | 16 | LAS off            | 190.68  | 130  | 366  | 3271 | 0
             | 16 | policy=srjf        | 194.98  |      |      |      | 7
             | 8  | policy=tiresias    | 715.27  |      |      |      | 0
             | 8  | tiresias.thresholds=300 tiresias.promote-factor=2 | 603.87 | | | | 96
      0e4a51 | 64 | policy=strict-fifo | 595732.83 | 451712 | 1469213 | 7461851 | 0
      0e4a51 | 64 | policy=srjf        | 141118.65 | 242    | 634882  | 7461851 | 820
      0e4a51 | 64 | LAS off            | 199824.64 | 242    | 827477  | 7461851 | 1466
      0e4a51 | 64 | LAS 8              | 222633.07 | 242    | 959085  | 7461851 | 21135
      0e4a51 | 64 | policy=tiresias    | 292611.15 |        |         |         | 35268
      0e4a51 | 64 | tiresias.promote-factor=off | 276573.95 | |       |         | 1742
      """)
  void matchesToTheSecond(
      String tenant,
      int gpus,
      String settings,
      double mean,
      Double median,
      Double p95,
      Double makespan,
      long preemptions) {
    Figures figures =
        ideal(
                tenant == null ? "tiresias/60_job.csv" : "philly/philly.csv",
                tenant == null ? "" : tenant,
                "1x" + gpus,
                settings)
            .figures();

    assertThat(figures.meanJctS()).isCloseTo(mean, within(0.005));
    assertThat(List.of(figures.preemptions(), figures.violations()))
        .containsExactly(preemptions, 0L);
    if (median != null) {
      assertThat(List.of(figures.medianJctS(), figures.p95JctS(), figures.makespanS()))
          .containsExactly(median, p95, makespan);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "8,fifo,policy=strict-fifo",
    "8,srsf,policy=srjf",
    "8,las-gpu,LAS off",
    "16,fifo,policy=strict-fifo",
    "16,las-gpu,LAS off"
  })
  void matchesJobByJob(int gpus, String theirName, String settings) throws IOException {
    String prefix = gpus + "," + theirName + ",";
    List<String> expected =
        Files.readAllLines(Path.of(System.getProperty("sluice.vectors"), "tiresias-60job.csv"))
            .stream()
            .filter(row -> row.startsWith(prefix))
            .toList();

    assertThat(ideal("tiresias/60_job.csv", "", "1x" + gpus, settings).accounts().jobs())
        .map(
            job ->
                prefix
                    + job.id()
                    + ","
                    + job.firstStartMs() / 1000
                    + ","
                    + job.endMs() / 1000
                    + ","
                    + job.preemptions())
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void learnedBeatsTiresias() {
    Figures learned = SEVEN.get(0).under("learned");
    Figures tiresias = SEVEN.get(0).under("tiresias");

    assertThat(tiresias.meanJctS()).isCloseTo(SEVEN.get(0).meanJctS(), within(1.0));
    assertThat(learned.meanJctS() / tiresias.meanJctS()).isLessThanOrEqualTo(0.7);
    assertThat(learned.maxWaitS() / tiresias.maxWaitS()).isLessThanOrEqualTo(1.35);
  }

  @Tag("slow")
  @Test
  void learnedMeetsItsTargetsOnSevenWorkloads() {
    double product = 1;
    for (Baseline tiresias : SEVEN) {
      Figures learned = tiresias.under("learned");
      assertThat(learned.maxWaitS() / 3600 / tiresias.maxWaitH())
          .as("the longest wait on %s", tiresias)
          .isLessThanOrEqualTo(1.35);
      product *= learned.meanJctS() / tiresias.meanJctS();
    }
    assertThat(Math.pow(product, 1.0 / SEVEN.size())).isLessThanOrEqualTo(0.37);
  }
}
