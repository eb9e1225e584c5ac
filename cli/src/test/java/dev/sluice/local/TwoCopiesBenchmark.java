package dev.sluice.local;

import static dev.sluice.schema.DecisionKind.LOSE;
import static dev.sluice.schema.DecisionKind.PLACE;
import static dev.sluice.schema.DecisionKind.REQUEUE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.fleet.JobBuilder;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Freezes one of two copies and then kills the other, while jobs come and go, and prints the
 * longest gap between new decisions. It runs only when it is named; see docs/performance.md.
 */
@Tag("computing")
class TwoCopiesBenchmark {
  private static final int NODES = Integer.getInteger("nodes", 1000);
  private static final int RATE = Integer.getInteger("rate", 50);
  private static final Duration SPAN = Duration.ofSeconds(10);

  @TempDir Path dir;

  @Test
  void measure() throws Exception {
    try (var copies = new TwoCopies(dir)) {
      copies.start(NODES, "");
      LivePool pool = copies.pool;
      try (var traffic = new Traffic(copies.deployment)) {
        IntStream.range(0, 4 * NODES).forEach(i -> pool.submit("running" + i, JobBuilder.gpus(1)));
        pool.await(PLACE, 4 * NODES);
        Queue<String> running = pool.decided(PLACE);
        pool.arrivals(
            RATE,
            number -> {
              pool.submit("arrival" + number, JobBuilder.gpus(1));
              Optional.ofNullable(running.poll())
                  .ifPresent(
                      id -> pool.send(new JobEvent.End(id, "test", "", 0, Outcome.SUCCEEDED)));
            });

        awaitLevel(pool, traffic);
        print("both run", pool);
        signal("STOP", copies.second);
        print("the second is frozen", pool);
        signal("CONT", copies.second);
        awaitLevel(pool, traffic);
        copies.first.destroyForcibly();
        print("the first is killed", pool);

        pool.stopArrivals();
        assertThat(pool.decided(LOSE)).isEmpty();
        assertThat(pool.decided(REQUEUE)).isEmpty();
        traffic.assertSound();
      }
    }
  }

  /** Until nearly every decision has been written twice. */
  private static void awaitLevel(LivePool pool, Traffic traffic) {
    pool.await("level copies", () -> traffic.decisions().size() - traffic.repeats() < RATE);
    pool.takeLongestQuiet();
  }

  private static void print(String state, LivePool pool) throws InterruptedException {
    Thread.sleep(SPAN.toMillis());
    System.out.printf(
        Locale.ROOT, "Longest gap while %s: %d ms.%n", state, pool.takeLongestQuiet().toMillis());
  }

  private static void signal(String name, Process process)
      throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }
}
