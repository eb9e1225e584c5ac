package dev.sluice.scenario;

import static dev.sluice.fleet.JobBuilder.gpus;
import static dev.sluice.fleet.JobBuilder.workers;
import static dev.sluice.scenario.Rig.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Physics;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TeamsTest {
  @Test
  void anUnusedGuaranteeIsLentAndTakenBack() {
    Rig pool =
        pool("policy=fifo", "teams.a.guarantee=2", "teams.b.guarantee=2")
            .nodes(1, 4)
            .submit("a1 a2 a3 a4", gpus(1).team("a").priority(5))
            .run("5m");
    pool.submit("b1 b2 b3", gpus(1).team("b")).run("1h").shows("n0: a1 a2 b1 b2").rests();
    assertThat(pool.decisions(Decision.Preempt.class))
        .extracting(Decision.Preempt::cause)
        .containsExactly(Cause.GUARANTEE, Cause.GUARANTEE);
  }

  @Test
  void noPriorityTakesAnotherTeamsGuarantee() {
    Rig pool =
        pool("teams.a.guarantee=2").nodes(1, 4).submit("a1 a2 a3 a4", gpus(1).team("a")).run("5m");
    pool.submit("b1 b2 b3", gpus(1).team("b").priority(9))
        .run("5m")
        .shows("n0: a1 a2 b1 b2")
        .rests();
  }

  @Test
  void spareRoomIsSharedByWeight() {
    Rig pool = pool("policy=fifo", "teams.a.weight=3", "teams.b.weight=1").nodes(1, 4);
    pool.submit("a1 a2 a3 a4", gpus(1).team("a"))
        .submit("b1 b2 b3 b4", gpus(1).team("b"))
        .run("1h")
        .shows("n0: a1 a2 a3 b1")
        .rests();
  }

  @ParameterizedTest
  @CsvSource({
    "elastic-fifo,     teams.a.weight=3,           n0: a*6 b*2",
    "elastic-tiresias, teams.b.weight=3,           n0: a*2 b*6",
    "learned,          teams.a.weight=1,           n0: a*4 b*4",
    "ffdl,             teams.b.guarantee=6,        n0: a b*7",
    "afs-l,            teams.b.guarantee.H100=4,   n0: a*2 b*6",
    "elastic-srjf,     teams.b.limit=3,            n0: a*5 b*3",
  })
  void elasticJobsGrowByTheirTeamsTerms(String policy, String term, String expected) {
    Rig pool = pool("policy=" + policy, term).nodes(1, 8, "H100");
    pool.submit("a", workers(1).between(1, 16).team("a")).run("10m").shows("n0: a*8");
    pool.submit("b", workers(1).between(1, 16).team("b")).run("30m").shows(expected).rests();
  }

  @Test
  void roomThatOneTeamsJobsCannotUseGoesToAnothers() {
    Rig pool = pool("policy=elastic-fifo", "teams.a.weight=3").nodes(1, 8);
    pool.submit("a", workers(1).between(1, 2).team("a"))
        .submit("b", workers(1).between(1, 16).team("b"))
        .run("30m")
        .shows("n0: a*2 b*6")
        .rests();
  }

  @Test
  void theTeamThatUsedLessLatelyGoesFirst() {
    Rig pool =
        pool("policy=fifo", "teams.a.weight=1")
            .nodes(1, 1)
            .submit("a1 a2", gpus(1).team("a").takesMs(3_600_000))
            .run("1m");
    pool.submit("b1", gpus(1).team("b"))
        .run("58m")
        .shows("n0: a1")
        .run("2m")
        .shows("n0: b1")
        .rests();
  }

  @Test
  void aLimitHoldsAndUrgentWorkDisplacesItsOwnTeam() {
    Rig pool =
        pool("teams.a.limit=2")
            .nodes(1, 4)
            .submit("a1 a2 a3", gpus(1).team("a"))
            .submit("huge", gpus(3).team("a"))
            .run("5m")
            .shows("n0: a1 a2");
    assertThat(List.of(pool.job("a3").cause(), pool.job("huge").cause()))
        .containsExactly(Cause.TEAM_LIMIT, Cause.NEVER_FITS);
    pool.submit("urgent", gpus(1).team("a").priority(9)).run("1s").shows("n0: a1 urgent").rests();
  }

  @Test
  void termsCanBeForOneModel() {
    Rig pool =
        pool("policy=fifo", "teams.a.limit.H100=1", "teams.b.guarantee.T4=2")
            .nodes(1, 2, "H100")
            .nodes(1, 2, "T4");
    pool.submit("a1 a2 a3 a4", gpus(1).team("a")).run("5m").shows("n0: a1 | n1: a2 a3");
    pool.submit("b1", gpus(2).team("b")).run("5m").shows("n0: a1 | n1: b1").rests();
  }

  @Test
  void aChargeFollowsResizesThatTheNodesHaveNotConfirmed() {
    Rig pool =
        pool(
                new Physics(0, 60_000, 60_000),
                "policy=elastic-fifo",
                "teams.a.limit=8",
                "resize-interval=0",
                "min-run-time=0")
            .nodes(1, 4);
    pool.submit("e", workers(1).between(1, 16).team("a")).run("2m");
    List<Long> charges = new ArrayList<>();
    charges.add(pool.nodes(1, 2).run("1s").chargeMilli("a"));
    charges.add(pool.nodes(1, 6).run("1s").chargeMilli("a"));
    charges.add(pool.submit("b1", workers(7).team("b")).run("1s").chargeMilli("a"));
    charges.add(pool.run("5m").rests().chargeMilli("a"));
    assertThat(charges).containsExactly(6000L, 8000L, 8000L, 5000L);
  }

  @Test
  void roomThatOneTeamsCompactionFreesGoesToOthersAtOnce() {
    Rig pool =
        pool("policy=elastic-tiresias", "tiresias.thresholds=10", "teams.a.weight=1")
            .nodes(1, 8)
            .submit(
                "a",
                JobBuilder.workers(4).between(2, 4).speedup(List.of(1.0, 2.0, 2.0, 2.0)).team("a"))
            .submit("b", JobBuilder.workers(2).between(2, 8).team("b"))
            .submit("c", JobBuilder.workers(2).between(2, 8).team("c"))
            .run("1000s");
    pool.plug(
            new NodeRow(
                "more",
                4,
                pool.node("n0").devices().get(0).model(),
                0,
                64_000,
                1 << 20,
                "",
                Map.of(),
                1))
        .submit("w0 w1 w2 w3 w4 w5 w6 w7 w8 w9 w10", gpus(64).team("d"))
        .run("10s");
    assertThat(Stream.of("a", "b", "c").map(job -> pool.job(job).size())).containsExactly(2, 6, 4);
  }
}
