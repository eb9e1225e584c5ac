package dev.sluice.scenario;

import static dev.sluice.fleet.JobBuilder.gpus;
import static dev.sluice.scenario.Rig.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cluster.Heartbeat;
import dev.sluice.cluster.Launch;
import dev.sluice.config.Spans;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Physics;
import dev.sluice.fleet.Simulation;
import dev.sluice.message.Decision;
import dev.sluice.message.JobEvent;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Under tiresias with these settings, a job that has run for 100 s is behind any newcomer. */
class CheckpointsTest {
  private static Rig turns(String... more) {
    return pool(
        Stream.concat(
                Stream.of(
                    "tiresias.thresholds=100", "tiresias.promote-factor=off", "restart-cost=0"),
                Stream.of(more))
            .toArray(String[]::new));
  }

  @Test
  void aJobThatStatesItsCheckpointsGivesWayJustAfterOne() {
    Rig pool =
        turns()
            .nodes(1, 1)
            .submit("old", gpus(1).checkpointEveryMs(600_000))
            .run("5m")
            .submit("new", gpus(1));

    pool.run("299s").shows("n0: old").run("2s").shows("n0: new");
    assertThat(pool.job("old").lostGpuSeconds()).isZero();
  }

  @Test
  void aJobThatReportsThemGivesWayAtTheNext() {
    Rig pool =
        turns()
            .nodes(1, 1)
            .submit("old", gpus(1))
            .run("1m")
            .send(new JobEvent.Checkpoint("old", 0))
            .run("5m")
            .submit("new", gpus(1));

    pool.run("1h").shows("n0: old").send(new JobEvent.Checkpoint("old", 0)).shows("n0: new");
  }

  @Test
  void aJobWithUnsavedWorkDoesNotShieldThoseAheadOfIt() {
    Rig pool =
        turns()
            .nodes(1, 2)
            .submit("lossless", gpus(1))
            .run("1s")
            .submit("unsaved", gpus(1).checkpointEveryMs(3_600_000))
            .run("5m");

    pool.submit("new", gpus(1)).run("1s").shows("n0: new unsaved");
  }

  @Test
  void aPriorityDoesNotWaitButTakesTheJobThatLosesLeast() {
    Rig pool =
        pool("policy=strict-fifo")
            .nodes(1, 3)
            .submit("a", gpus(1).checkpointEveryMs(3_600_000))
            .submit("b", gpus(1).checkpointEveryMs(480_000))
            .submit("c", gpus(1).checkpointEveryMs(1_800_000))
            .run("10m");

    pool.submit("urgent", gpus(1).priority(1)).run("1s").shows("n0: a c urgent");
    assertThat(pool.job("b").lostGpuSeconds()).isEqualTo(120);

    pool.send(new JobEvent.Checkpoint("b", 0));
    assertThat(pool.job("b").lostGpuSeconds()).as("after it has saved on its way out").isZero();
  }

  @ParameterizedTest(name = "default {0}, stated {1}, reports {2}: displaced {3} times")
  @CsvSource({
    "resume, true, false, 3",
    "resume, false, false, 1",
    "resume, false, true, 3",
    "start-over, false, false, 0",
    "start-over, true, false, 3"
  })
  void aJobThatIsOnlyAssumedToResumeGivesWayOnce(
      String byDefault, boolean stated, boolean reports, int times) {
    Rig pool =
        turns("on-stop.default=" + byDefault)
            .nodes(1, 1)
            .submit("old", stated ? gpus(1) : gpus(1).onStopUnstated());
    for (int i = 0; i < 3; i++) {
      pool.run("5m").submit("new" + i, gpus(1).takesMs(1000));
      if (reports) {
        pool.send(new JobEvent.Checkpoint("old", 0));
      }
      pool.run("1m");
    }

    assertThat(pool.job("old").preemptions()).isEqualTo(times);
  }

  @Test
  void aStopCostsASimulatedJobItsWorkSinceTheLastCheckpoint() {
    Rig pool =
        pool("restart-cost=0")
            .nodes(1, 1)
            .submit("j", gpus(1).checkpointEveryMs(100_000).takesMs(300_000))
            .run("170s");

    pool.send(new JobEvent.Requeue("j", "", "", 0))
        .run("199s")
        .shows("n0: j")
        .run("2s")
        .shows("n0:");
  }

  @ParameterizedTest
  @CsvSource({"-1, 2m", "5000, 5s", "600000, 10m"})
  void aJobHasTheGraceThatItAsksFor(long askedMs, String grace) {
    Rig pool =
        pool(new Physics(0, 0, 3_600_000))
            .nodes(1, 1)
            .submit("j", gpus(1).stopGraceMs(askedMs))
            .run("1s")
            .cancel("j");

    pool.run(Spans.parseMs(grace) - 10 + "ms").shows("n0: j").run("20ms").shows("n0:");
  }

  @Test
  void aGracePastThePoolsBoundIsRefused() {
    assertThat(pool().submit("j", gpus(1).stopGraceMs(3_600_000)).decisions(Decision.Reject.class))
        .singleElement()
        .extracting(Decision.Reject::reason)
        .asString()
        .contains("stop-grace.limit of 15m");
  }

  @Test
  void aJobThatNamesItsSignalIsNotSentToAnOldAgent() {
    Rig pool = pool();
    Heartbeat old =
        new NodeRow("old", 1, "A100", 0, 0, 0, "", Map.of(), 1).inventory(Simulation.POOL);
    Launch launch = new Launch(List.of(), Map.of(), "", "", Map.of(), true, "USR1", List.of(), "");
    pool.simulation.heartbeat(old);
    pool.submit("j", gpus(1).launch(launch)).run("1s");

    assertThat(pool.job("j").reason())
        .isEqualTo("there is room, but old has an agent that is too old for --stop-signal");
  }

  @Test
  void starvingJobsDoNotUndoEachOthersWorkForEver() {
    Rig pool =
        pool(
                "policy=fifo",
                "min-run-time=10s",
                "starvation.wait=40s",
                "starvation.run=20s",
                "restart-cost=0")
            .cutEvery(50)
            .nodes(1, 4)
            .submit("a b", gpus(4).checkpointEveryMs(80_000).takesMs(90_000));
    assertThat(pool.run("1h").states("a b")).isEqualTo("succeeded succeeded");
  }
}
