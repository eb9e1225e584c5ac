package dev.sluice.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.engine.Engine;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.message.Decision;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LimitsTest {
  @Test
  void stateDoesNotGrowWithFinishedJobs() {
    Rig pool =
        Rig.pool("finished.keep-count=5", "policy=learned", "teams.a.weight=1")
            .cutEvery(1000)
            .nodes(1, 2);
    List<Integer> sizes = new ArrayList<>();
    // The policy remembers a fixed number of bursts, which the first 300 jobs reach.
    for (int i = 1200; i < 1800; i++) {
      pool.submit("j" + i, JobBuilder.gpus(1).team("a").group("g" + i, 1).takesMs(1000)).run("2s");
      if (i % 300 == 299) {
        Engine engine = pool.simulation.engine();
        sizes.add(
            engine.stored().toString().length()
                + engine.jobs().stream()
                    .mapToInt(job -> engine.storedJob(job).toString().length())
                    .sum());
      }
    }

    assertThat(pool.simulation.engine().jobs()).hasSize(6);
    assertThat(sizes.get(1)).isCloseTo(sizes.get(0), within(200));
  }

  @Test
  void jobsPastThePoolsLimitAreRefused() {
    Rig pool = Rig.pool("jobs.limit=2").submit("a b c", JobBuilder.gpus(1));

    assertThat(pool.decisions(Decision.Reject.class))
        .extracting(Decision.Reject::reason)
        .containsExactly("the pool has 2 unfinished jobs, which is its jobs.limit");
  }

  @Test
  void oneUsersManyDifferentRequestsAreRefusedAndNobodyElses() {
    Rig pool =
        Rig.pool("kinds.limit=2")
            .submit("a", JobBuilder.gpus(1).user("ann"))
            .submit("b c", JobBuilder.gpus(2).user("ann"));
    assertThat(pool.answer()).startsWith("Accept");
    assertThat(pool.submit("d", JobBuilder.gpus(4).user("ann")).answer()).contains("kinds.limit");
    assertThat(pool.submit("e", JobBuilder.gpus(4).user("bo")).answer()).startsWith("Accept");
  }

  @Test
  void aUserWhoIsOverTheLimitMayStillAskForMoreOfTheSame() {
    Rig pool =
        Rig.pool("kinds.limit=2")
            .submit("a", JobBuilder.gpus(1).user("ann"))
            .submit("b", JobBuilder.gpus(2).user("ann"))
            .configure("kinds.limit=1");
    assertThat(pool.submit("c", JobBuilder.gpus(2).user("ann")).answer()).startsWith("Accept");
    assertThat(pool.submit("d", JobBuilder.gpus(4).user("ann")).answer()).contains("kinds.limit");
  }

  @Test
  void aUserBeyondTheLimitIsRefused() {
    Rig pool =
        Rig.pool("users.limit=1", "teams.red.guarantee=1")
            .submit("a b", JobBuilder.gpus(1).team("red"));
    assertThat(pool.answer()).startsWith("Accept");
    assertThat(pool.submit("c", JobBuilder.gpus(1).team("blue")).answer()).contains("users.limit");
  }
}
