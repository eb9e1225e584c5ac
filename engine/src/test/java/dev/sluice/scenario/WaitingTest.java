package dev.sluice.scenario;

import static dev.sluice.fleet.JobBuilder.gpus;
import static dev.sluice.fleet.JobBuilder.share;
import static dev.sluice.fleet.JobBuilder.workers;
import static dev.sluice.scenario.Rig.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cluster.OnStop;
import dev.sluice.cluster.Shape;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Physics;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import dev.sluice.message.Status.JobState;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WaitingTest {
  @ParameterizedTest
  @CsvSource({
    "tiresias, RESUME, 0",
    "learned, RESUME, 0",
    "tiresias, NEVER, 0",
    "srjf, NEVER, 600000",
    "fifo, START_OVER, 600000"
  })
  void aLargeJobStartsWithinTheAgeingLimitPlusOneSmallJob(
      String policy, OnStop onStop, long limitMs) {
    Rig pool = pool("policy=" + policy, "starvation.wait=30m").cutEvery(20).nodes(1, 8);
    for (int i = 0; i < 10 + 31; i++) {
      if (i == 10) {
        pool.submit("large", gpus(8).takesMs(1_200_000));
      }
      pool.submit("s" + i, gpus(1).onStop(onStop).limitMs(limitMs).takesMs(600_000)).run("80s");
    }
    assertThat(pool.jobs(Decision.Place.class)).contains("large");
  }

  @Test
  void aGangWithoutGpusIsNotOvertakenForEverEither() {
    IntFunction<Shape> cpus = count -> new Shape(0, 0, 0, 1000 * count, 0, List.of(), Map.of());
    Rig pool = pool("policy=fifo");
    for (String node : List.of("n0", "n1")) {
      pool.plug(new NodeRow(node, 0, "", 0, 8000, 1024, "", Map.of(), 1));
    }
    JobBuilder small = JobBuilder.workers(1).each(cpus.apply(1)).onStop(OnStop.NEVER);
    pool.submit("first", small)
        .run("1s")
        .submit("gang", JobBuilder.workers(2).each(cpus.apply(8)))
        .run("61m");
    assertThat(pool.submit("second", small).run("1s").jobs(Decision.Claim.class)).isEqualTo("gang");
  }

  @Test
  void twoEqualsThatALowerPriorityWouldOvertakeDoNotDisplaceEachOtherForEver() {
    Rig pool =
        pool(new Physics(0, 10, 10), "policy=fifo")
            .nodes(1, 8)
            .submit("first", gpus(8).priority(-1))
            .run("2m")
            .submit("a", gpus(6).priority(1).takesMs(90_000))
            .submit("b", gpus(6).priority(1).takesMs(90_000))
            .run("5ms")
            .submit("low", gpus(1).onStop(OnStop.NEVER))
            .run("10s");
    assertThat(pool.jobs(Decision.Preempt.class)).isEqualTo("first");
    assertThat(pool.run("10m").states("a b")).isEqualTo("succeeded succeeded");
  }

  @Test
  void onlyJobsThatEndInTimeBackfillAClaimedNode() {
    Rig pool =
        pool("policy=fifo", "starvation.wait=10m")
            .nodes(1, 8)
            .submit("blocker", gpus(1).onStop(OnStop.NEVER).limitMs(3_600_000))
            .run("1s");
    pool.submit("large", gpus(8)).run("11m");
    assertThat(pool.job("large").expectedStartMs()).isEqualTo(3_600_000);
    pool.submit("brief", gpus(1).onStop(OnStop.NEVER).limitMs(600_000))
        .submit("lengthy", gpus(1).onStop(OnStop.NEVER).limitMs(7_200_000))
        .submit("endless", gpus(1).onStop(OnStop.NEVER))
        .submit("yields", gpus(1));
    pool.run("1m").shows("n0: blocker brief yields").run("48m").shows("n0: large").rests();
    assertThat(pool.job("blocker").state()).isEqualTo(JobState.TIMED_OUT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tiresias", "strict-fifo"})
  void aJobThatCanNeverFitDelaysNobody(String policy) {
    Rig pool =
        pool("policy=" + policy)
            .nodes(2, 8)
            .submit("nine", gpus(9).priority(9))
            .submit("a b", gpus(8))
            .run("30h")
            .shows("n0: a | n1: b")
            .rests();
    assertThat(pool.job("nine").cause()).isEqualTo(Cause.NEVER_FITS);
    assertThat(pool.job("nine").reason()).contains("0 of 2 nodes", "9 usable GPUs");
    pool.nodes(1, 16).run("1s").shows("n0: a | n1: b | n2: nine");
  }

  @Test
  void strictFifoLetsNobodyOvertake() {
    Rig pool =
        pool("policy=strict-fifo")
            .nodes(1, 4)
            .submit("a", gpus(2))
            .submit("wide", gpus(4))
            .submit("small", gpus(1))
            .run("1h")
            .shows("n0: a")
            .rests();
    assertThat(pool.job("small").reason()).isEqualTo("may not overtake wide");
  }

  @Test
  void anArrayRunsSoManyAtATimeAndIsCancelledAsOne() {
    Rig pool =
        pool()
            .nodes(1, 8)
            .submit("s0 s1 s2 s3 s4", gpus(1).group("sweep", 2).takesMs(60_000))
            .run("30s")
            .shows("n0: s0 s1");
    assertThat(pool.job("s4").cause()).isEqualTo(Cause.GROUP_LIMIT);
    pool.run("1m").shows("n0: s2 s3").cancel("sweep").shows("n0:").rests();
    assertThat(pool.job("s4").reason()).isEqualTo("cancelled by tester");
  }

  @Test
  void memorySharesAreExact() {
    Rig pool = pool().cutEvery(20).nodes(1, 1);
    IntStream.range(0, 30).forEach(i -> pool.submit("j" + i, share(0, 1700)));
    assertThat(pool.run("1s").rests().node("n0").workers()).hasSize(23);
  }

  @Test
  void tenTenthsFillADeviceAndLeaveNothingBehind() {
    Rig pool =
        pool()
            .nodes(1, 1)
            .submit("a b c d e f g h i j", share(100, 0).takesMs(60_000))
            .run("1s")
            .rests();
    assertThat(pool.status("n0").devices().get(0).freeMilli()).isZero();
    assertThat(pool.run("1m").status("n0").devices().get(0).freeMilli()).isEqualTo(1000);
  }

  @Test
  void fractionsDoNotPool() {
    Rig pool =
        pool()
            .nodes(1, 2)
            .submit("a b", share(600, 0))
            .submit("large", share(700, 0))
            .submit("small", share(300, 0));
    pool.run("5m").shows("n0: a b small").rests();
    assertThat(pool.workers("small").get(0).report().devices()).containsExactly("n0:0");
  }

  @Test
  void workersThatNoAssignmentCouldHoldAreParkedWithTheReason() {
    Rig pool = pool().nodes(1, 1).submit("swarm", workers(2000).each(0)).run("1s").shows("n0:");
    assertThat(pool.job("swarm").reason()).contains("assignment would be too large");
  }
}
