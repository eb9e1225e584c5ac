package dev.sluice.scenario;

import static dev.sluice.fleet.JobBuilder.gpus;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.OnStop;
import dev.sluice.cluster.Shape;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.message.Cause;
import dev.sluice.message.JobEvent;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a gang of pods needs: roles, members that come back, and limits on displacement. */
class MembersTest {
  private static JobBuilder withMaster(int workers, int masterGpus) {
    return JobBuilder.workers(workers)
        .each(2)
        .roles(List.of(new JobSpec.Role("master", Shape.ofGpus(masterGpus), 1)));
  }

  @Test
  void aStoppedJobKeepsItsPlaceUntilItsMembersAreBack() {
    Rig pool =
        Rig.pool("min-run-time=0")
            .nodes(1, 2)
            .submit("pods", gpus(1).awaitsMembers(true))
            .run("1m");
    long attempt = pool.workers("pods").get(0).report().attempt();
    pool.nodes(1, 1).submit("urgent", gpus(2).priority(1)).run("1m").shows("n0: urgent | n1:");
    assertThat(pool.job("pods").cause()).isEqualTo(Cause.INCOMPLETE);

    assertThat(pool.send(new JobEvent.Ready("pods", "", "", attempt - 1)).answer())
        .startsWith("Ignore");
    pool.send(new JobEvent.Ready("pods", "", "", attempt)).shows("n0: urgent | n1: pods");
    assertThat(pool.job("pods").serviceGpuSeconds()).isGreaterThanOrEqualTo(60);
  }

  @Test
  void aProtectedJobIsNotDisplaced() {
    Rig pool = Rig.pool().nodes(1, 1).submit("a", gpus(1).team("red"));
    var protect = new JobEvent.Update("a", "", "", null, null, true, null);
    assertThat(pool.sendAs("red", protect).answer()).startsWith("Reject");

    pool.send(protect)
        .submit("urgent", gpus(1).priority(Integer.MAX_VALUE))
        .run("2d")
        .shows("n0: a");
    pool.send(new JobEvent.Update("a", "", "", null, null, false, null)).shows("n0: urgent");
  }

  @Test
  void aJobThatMayNotDisplaceOnlyGoesFirst() {
    Rig pool = Rig.pool("policy=fifo").nodes(1, 1).submit("a b", gpus(1)).run("1s");

    pool.submit("polite", gpus(1).priority(9).mayDisplace(false))
        .run("2d")
        .shows("n0: a")
        .cancel("a")
        .shows("n0: polite");
  }

  @Test
  void rolesStartTogetherOrNotAtAll() {
    Rig pool =
        Rig.pool("preemption=off")
            .nodes(1, 5)
            .submit("other", gpus(1))
            .run("1s")
            .submit("gang", withMaster(2, 1))
            .run("1s")
            .shows("n0: other");
    assertThat(pool.job("gang").cause()).isEqualTo(Cause.NO_ROOM);

    assertThat(pool.cancel("other").workers("gang"))
        .extracting(worker -> worker.task().role() + worker.task().devices().size())
        .containsExactlyInAnyOrder("2", "2", "master1");
  }

  @Test
  void eachRoleMayDisplaceButOnlyIfAllThenFit() {
    Rig pool =
        Rig.pool("min-run-time=0")
            .nodes(1, 5)
            .submit("a b c d", gpus(1))
            .submit("fixed", gpus(1).onStop(OnStop.NEVER))
            .run("1s");

    pool.submit("gang", withMaster(2, 1).priority(1)).run("1s").shows("n0: a b c d fixed");
    pool.cancel("fixed").run("1s").shows("n0: gang*3");
  }

  @Test
  void rolesThatFitOnlyOneAtATimeNeverFit() {
    Rig pool = Rig.pool().nodes(1, 4).submit("gang", withMaster(2, 1)).run("1s");

    assertThat(pool.job("gang").cause()).isEqualTo(Cause.NEVER_FITS);
  }

  @ParameterizedTest
  @CsvSource({"2, NONE", "1, NEVER_FITS"})
  void aRoleKeepsToTheLimitOfTheModelThatIsLeftForIt(int limit, Cause cause) {
    Rig pool = Rig.pool("teams.a.limit.T4=" + limit).nodes(1, 4, "A100").nodes(1, 4, "T4");
    pool.submit("gang", withMaster(2, 2).mixModels(true).team("a")).run("1s");

    assertThat(pool.job("gang").cause()).isEqualTo(cause);
  }
}
