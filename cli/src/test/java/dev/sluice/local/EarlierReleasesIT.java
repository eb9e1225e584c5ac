package dev.sluice.local;

import static dev.sluice.schema.DecisionKind.FINISH;
import static dev.sluice.schema.DecisionKind.PLACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.audit.Audit;
import dev.sluice.config.Deployment;
import dev.sluice.engine.Engine;
import dev.sluice.flink.SluiceJob;
import dev.sluice.history.History;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** This build opens what every release has written. */
@Timeout(600)
class EarlierReleasesIT {
  @TempDir Path dir;

  static List<Fixture> releases() throws IOException {
    try (Stream<Path> directories = Files.list(Fixture.RELEASES)) {
      return directories.sorted().map(Fixture::new).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void auditsTheHistory(Fixture release) throws IOException {
    Audit audit = Audit.of(History.of(release.history(), null, History.END), true);

    assertThat(audit.findings()).isEmpty();
    assertThat(audit.firstMismatches())
        .as("an engine that decides otherwise needs another Engine.VERSION")
        .isEmpty();
    assertThat(audit.decisions()).isPositive();
  }

  @ParameterizedTest
  @MethodSource("releases")
  void goesOnFromTheSavepoint(Fixture release) throws IOException {
    try (var kafka = EmbeddedKafka.start(dir.resolve("kafka"), 0, Map.of())) {
      Deployment deployment = Fixture.DEPLOYMENT.with(Map.of("bootstrap", kafka.bootstrap()));
      release.loadTopics(deployment);
      try (var flink =
              EmbeddedFlink.run(
                  dir.resolve("flink"),
                  Map.of("execution.state-recovery.path", release.savepoint().toUri().toString()),
                  env -> SluiceJob.define(env, deployment, Engine.VERSION));
          var traffic = new Traffic(deployment)) {
        assertThat(traffic.decided(PLACE)).doesNotContain(named(Fixture.WAITING));
        Fixture.RUNNING.forEach(job -> traffic.send(cancel(job)));
        traffic.node(Fixture.POOL, "large", Fixture.WAITING_GPUS);

        await()
            .atMost(Traffic.PATIENCE)
            .pollInSameThread()
            .failFast(() -> assertThat(flink.end()).isNotDone())
            .untilAsserted(
                () -> {
                  assertThat(traffic.decided(PLACE)).contains(named(Fixture.WAITING));
                  assertThat(traffic.decided(FINISH))
                      .containsAll(Fixture.RUNNING.stream().map(EarlierReleasesIT::named).toList());
                });
        // The audit's engine has come through the whole history, and the job's from the savepoint.
        traffic.assertSound();
        assertThat(traffic.repeats())
            .as("decisions made again, as a job without state does")
            .isZero();
      }
    }
  }

  private static String named(String job) {
    return Fixture.POOL + "/" + job;
  }

  private static JobEvent cancel(String job) {
    return JobEvent.newBuilder()
        .setKind(JobEventKind.END)
        .setPool(Fixture.POOL)
        .setJob(job)
        .setOutcome(Outcome.CANCELLED)
        .build();
  }
}
