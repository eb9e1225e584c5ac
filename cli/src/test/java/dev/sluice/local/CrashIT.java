package dev.sluice.local;

import static dev.sluice.schema.DecisionKind.ACCEPT;
import static dev.sluice.schema.DecisionKind.JOIN;
import static dev.sluice.schema.DecisionKind.PLACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.client.Topics;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.schema.JournalEntry;
import dev.sluice.wire.ConfigOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar, on a cluster of separate processes. */
@Timeout(600)
class CrashIT {
  private static final List<String> POOLS = List.of("a", "b");
  private static final String SECRET = "not-for-logs";

  @TempDir Path dir;
  private final List<String> submitted = new ArrayList<>();

  @Test
  void survivesAKilledTaskManagerAndThenARescale() throws Exception {
    try (var kafka = EmbeddedKafka.start(dir.resolve("kafka"), 0, Map.of());
        var flink = new FlinkProcesses(dir.resolve("flink"))) {
      flink.startJobManager();
      Process victim = flink.startTaskManager();
      flink.startTaskManager();
      // The nodes here speak once and start nothing, and the only checkpoint is the test's own.
      Path config =
          Files.writeString(
              dir.resolve("sluice.yaml"),
              """
              bootstrap: %s
              pools: [a, b]
              heartbeat-timeout: 1h
              kafka.ssl.key.password: %s
              flink.execution.checkpointing.interval: 1000 d
              """
                  .formatted(kafka.bootstrap(), SECRET));
      Deployment deployment = new Deployment(ConfigOptions.read(config));
      new Topics(deployment).create(3, Optional.empty());
      String jar = FlinkProcesses.JOB_JAR.toString();
      FlinkRest rest = flink.rest();
      rest.awaitValue("/overview", "/taskmanagers", "2");
      flink.client("run", "-d", "-p", "2", jar, "--config", config.toString());

      try (var traffic = new Traffic(deployment)) {
        POOLS.forEach(pool -> IntStream.range(0, 40).forEach(i -> traffic.node(pool, "n" + i, 8)));
        traffic.awaitDecided(JOIN, 80);
        submit(traffic, 50);
        rest.checkpoint();
        submit(traffic, 50);
        traffic.awaitDecided(PLACE, submitted.size());

        submit(traffic, 50);
        FlinkProcesses.kill(victim);
        submit(traffic, 50);
        flink.startTaskManager();
        traffic.awaitDecided(PLACE, submitted.size());
        traffic.assertSound();
        assertThat(traffic.repeats())
            .as("decisions made again since the checkpoint")
            .isGreaterThanOrEqualTo(200);

        String job = rest.runningJob();
        assertThat(rest.get(job + "/config") + " " + rest.get(job))
            .contains("sluice")
            .doesNotContain(SECRET);
        String stopped = flink.client("stop", job.substring("/jobs/".length()));
        String savepoint =
            Pattern.compile("Path: (\\S+)")
                .matcher(stopped)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        submit(traffic, 50);
        flink.client("run", "-d", "-p", "1", "-s", savepoint, jar, "--config", config.toString());

        assertThat(traffic.awaitDecided(PLACE, submitted.size()))
            .containsExactlyInAnyOrderElementsOf(submitted);
        assertThat(traffic.decided(ACCEPT)).containsExactlyInAnyOrderElementsOf(submitted);
        traffic.assertSound();
        assertThat(traffic.all(Topic.JOURNAL, JournalEntry.class).toString())
            .doesNotContain(SECRET);
        assertThat(flink.logs().lines().filter(line -> line.contains("ssl.key.password")))
            .isNotEmpty()
            .noneMatch(line -> line.contains(SECRET));
      }
    }
  }

  private void submit(Traffic traffic, int perPool) {
    for (int i = 0; i < perPool; i++) {
      for (String pool : POOLS) {
        String id = "j" + submitted.size();
        traffic.send(Traffic.job(pool, id));
        submitted.add(pool + "/" + id);
      }
    }
  }
}
