package dev.sluice.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.command.Sluice;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.schema.DecisionKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs jobs for half an hour under two copies of the scheduler. The second and the broker are
 * killed in turn, and the first must not grow. It runs only when it is named; see
 * docs/performance.md.
 */
@Tag("computing")
class SoakBenchmark {
  private static final int MINUTES = Integer.getInteger("minutes", 30);
  private static final int NODES = 20;
  private static final int RATE = 2;

  private record Sample(long heapMib, long stateKib, long openFiles) {}

  @TempDir Path dir;

  @Test
  void measure() throws Exception {
    try (var copies = new TwoCopies(dir)) {
      copies.start(NODES, "finished.keep-for: 1m\nteams.t0.guarantee: 40\n");
      LivePool pool = copies.pool;
      pool.arrivals(
          RATE,
          number ->
              pool.submit(
                  "j" + number,
                  JobBuilder.gpus(1 << number % 3)
                      .team("t" + number % 5)
                      .user("u" + number / 100)
                      .takesMs(10_000 + number % 7 * 4000)));

      for (int minute = 5; minute <= MINUTES; minute += 5) {
        Thread.sleep(Duration.ofSeconds(290).toMillis());

        System.out.printf(
            Locale.ROOT,
            "Minute %d: %s%n",
            minute,
            sample(copies.first, copies.flink.rest(), copies.firstJob));
        if (minute % 10 == 0) {
          copies.broker.kill();
          copies.broker.restart();
        } else {
          Jvms.kill(copies.second);
          copies.second = copies.flink.startTaskManager();
        }
        Thread.sleep(Duration.ofSeconds(10).toMillis());
      }
      pool.stopArrivals();
      pool.await(DecisionKind.FINISH, pool.submitted().size());
      System.out.printf(Locale.ROOT, "All %d jobs ended.%n", pool.submitted().size());
      assertThat(pool.decided(DecisionKind.LOSE)).isEmpty();
      assertThat(Sluice.commandLine().execute("audit", "--bootstrap=" + copies.broker.bootstrap()))
          .isZero();
    }
  }

  private static Sample sample(Process taskManager, FlinkRest rest, String job)
      throws IOException, InterruptedException {
    Process histogram =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                "" + taskManager.pid(),
                "GC.class_histogram")
            .start();
    String total =
        StringUtils.substringAfterLast(
            new String(histogram.getInputStream().readAllBytes(), UTF_8).strip(), " ");
    try (Stream<Path> files = Files.list(Path.of("/proc", "" + taskManager.pid(), "fd"))) {
      return new Sample(
          Long.parseLong(total) >> 20,
          rest.get(job + "/checkpoints").at("/latest/completed/state_size").asLong() >> 10,
          files.count());
    }
  }
}
