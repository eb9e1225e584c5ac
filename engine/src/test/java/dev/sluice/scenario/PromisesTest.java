package dev.sluice.scenario;

import static dev.sluice.fleet.JobBuilder.gpus;
import static dev.sluice.fleet.JobBuilder.workers;
import static dev.sluice.scenario.Rig.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cluster.OnStop;
import dev.sluice.cluster.Shape;
import dev.sluice.config.Spans;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.Physics;
import dev.sluice.message.Decision;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Outcome;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a team, a user and a job that is first in line can count on. */
class PromisesTest {
  private static final String[] DIVISION = {
    "policy=fifo", "teams.red.parent=division", "teams.green.parent=division", "min-run-time=10s"
  };

  private static Rig division(String... more) {
    return pool(Stream.concat(Stream.of(DIVISION), Stream.of(more)).toArray(String[]::new));
  }

  private static String lastRejection(Rig pool) {
    List<Decision.Reject> all = pool.decisions(Decision.Reject.class);
    return all.get(all.size() - 1).reason();
  }

  @Test
  void aGuaranteeTakesItsOwnTeamsJobsAndBorrowersTogether() {
    pool("teams.a.guarantee=8")
        .nodes(1, 8)
        .submit("mine", gpus(4).team("a"))
        .submit("theirs", gpus(4).team("b").priority(9))
        .run("500s")
        .submit("urgent", gpus(8).team("a").priority(5))
        .run("1s")
        .shows("n0: urgent")
        .rests();
  }

  @Test
  void aGuaranteeTakesTheCpusThatKeepItsGpusIdle() {
    Shape cpus = new Shape(0, 0, 0, 64_000, 0, List.of(), Map.of());
    Shape gpu = new Shape(1, Shape.WHOLE, 0, 1000, 0, List.of(), Map.of());
    pool("teams.a.guarantee=1")
        .nodes(1, 1)
        .submit("cpus", workers(1).each(cpus).team("b").priority(9))
        .run("10m")
        .submit("owner", workers(1).each(gpu).team("a"))
        .run("1s")
        .shows("n0: owner")
        .rests();
  }

  @ParameterizedTest(name = "{0}, {1}")
  @CsvSource({"preemption=on, NEVER", "preemption=off, RESUME"})
  void roomIsHeldForAPriorityAndBackfilledWithWhatEndsInTime(String setting, OnStop onStop) {
    Rig pool =
        pool(setting, "restart-cost=0")
            .nodes(1, 2)
            .submit("first", gpus(1).onStop(onStop).limitMs(3_600_000).takesMs(3_500_000))
            .run("100s")
            .submit("urgent", gpus(2).priority(100))
            .run("100s");

    pool.submit("long", gpus(1).onStop(onStop).limitMs(3_600_000)).run("1s").shows("n0: first");
    pool.submit("brief", gpus(1).onStop(onStop).limitMs(600_000))
        .run("1s")
        .shows("n0: brief first");
    pool.run("3299s").shows("n0: urgent");
  }

  @Test
  void whatALimitLeavesIsKeptForAPriority() {
    Rig pool =
        pool("teams.a.limit=2", "preemption=off")
            .nodes(1, 8)
            .submit("first", gpus(1).team("a"))
            .run("1s")
            .submit("urgent", gpus(2).team("a").priority(1))
            .submit("later", gpus(1).team("a"))
            .run("1s")
            .shows("n0: first");

    assertThat(pool.job("later").reason()).contains("is kept for urgent");
    pool.cancel("first").run("1s").shows("n0: urgent");
  }

  @ParameterizedTest(name = "{0}: started {1}")
  @CsvSource({
    "starvation.wait=24h, true",
    "starvation.large-wait=off, false",
    "starvation.wait=off, false"
  })
  void aWholeNodeJobAmongSmallOnesStartsWithinTwoHours(String setting, boolean starts) {
    Rig pool =
        pool(setting, "min-run-time=10m")
            .nodes(1, 4)
            .submit("s", gpus(1).takesMs(500_000))
            .run("1s")
            .submit("big", workers(1).each(4).takesMs(600_000));
    for (int i = 0; i < 48; i++) {
      pool.run("150s").submit("s" + i, gpus(1).takesMs(500_000));
    }

    assertThat(pool.jobs(Decision.Place.class).contains("big")).isEqualTo(starts);
  }

  @ParameterizedTest
  @CsvSource({"false, 'n0: gang | n1: | n2: gang'", "true, 'n0: gang | n1: gang | n2:'"})
  void aGangKeepsToOneModelUnlessItAsksToMix(boolean mix, String layout) {
    pool()
        .nodes(1, 4, "H100")
        .nodes(1, 4, "T4")
        .nodes(1, 4, "H100")
        .submit("gang", workers(2).each(4).mixModels(mix))
        .run("1s")
        .shows(layout);
  }

  @Test
  void aGangThatFitsOnlyByMixingIsToldSo() {
    Rig pool =
        pool().nodes(1, 4, "H100").nodes(1, 4, "T4").submit("gang", workers(2).each(4)).run("1s");

    assertThat(pool.job("gang").reason()).contains("--mix-models");
  }

  @Test
  void anElasticJobGrowsOnItsOwnModel() {
    pool("policy=elastic-fifo")
        .nodes(1, 2, "H100")
        .nodes(1, 2, "T4")
        .submit("j", gpus(1).between(1, 4).scaling(1))
        .run("10m")
        .shows("n0: j*2 | n1:");
  }

  @Test
  void aJobThatCannotBeStoppedDoesNotBorrow() {
    Rig pool =
        pool("teams.a.guarantee=4", "teams.b.guarantee=4", "require.stoppable-borrowers=on")
            .nodes(1, 8)
            .submit("hog", gpus(8).team("a").onStop(OnStop.NEVER))
            .submit("one two", gpus(3).team("a").onStop(OnStop.NEVER))
            .run("1s")
            .shows("n0: one");

    assertThat(pool.job("hog").reason())
        .contains("may not borrow, and the guarantee of team a is 4 GPUs");
    assertThat(pool.job("two").reason()).contains("the guarantee of team a is in use");
    pool.submit("owner", gpus(4).team("b")).run("1s").shows("n0: one owner");
  }

  @ParameterizedTest(name = "priority {0}")
  @ValueSource(ints = {0, 5})
  void aJobThatCannotBeStoppedStartsBesideItsTeamsBorrowers(int priority) {
    pool("teams.a.guarantee=2", "require.stoppable-borrowers=on")
        .nodes(1, 8)
        .submit("borrower", gpus(4).team("a").onStop(OnStop.START_OVER))
        .run("10m")
        .submit("one two", gpus(2).team("a").priority(priority).onStop(OnStop.NEVER))
        .run("1s")
        .shows("n0: borrower one")
        .submit("urgent", gpus(6).team("b").priority(9))
        .run("1s")
        .shows("n0: one urgent");
  }

  @Test
  void amongJobsThatCannotBeStoppedAGuaranteeIsKeptForAPriority() {
    Rig pool =
        pool("teams.a.guarantee=2", "require.stoppable-borrowers=on")
            .nodes(1, 8)
            .submit("first", gpus(1).team("a").onStop(OnStop.NEVER))
            .run("1s")
            .submit("hog", gpus(3).team("a").priority(2).onStop(OnStop.NEVER))
            .submit("urgent", gpus(2).team("a").priority(1).onStop(OnStop.NEVER))
            .submit("later", gpus(1).team("a").onStop(OnStop.NEVER))
            .run("1s")
            .shows("n0: first");

    assertThat(pool.job("later").reason()).contains("is kept for urgent");
    pool.cancel("first").run("1s").shows("n0: urgent");
    pool.cancel("urgent").run("1s").shows("n0: later");
  }

  @Test
  void aJobThatCannotBeStoppedLeavesASiblingsGuaranteeAlone() {
    Rig pool =
        division(
                "teams.division.guarantee=4",
                "teams.green.guarantee=3",
                "require.stoppable-borrowers=on")
            .nodes(1, 4)
            .submit("hog", gpus(2).team("red").onStop(OnStop.NEVER))
            .submit("r1 r2", gpus(1).team("red").onStop(OnStop.NEVER))
            .run("1m")
            .submit("owner", gpus(3).team("green"))
            .run("1s")
            .shows("n0: owner r1");

    assertThat(pool.job("hog").reason()).contains("is 4 GPUs, less 3 GPUs for the teams below it");
  }

  /** Jobs of 2 GPUs overlap without end on the node that the planted job needs whole. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a guarantee without preemption,   teams.a.guarantee=4, preemption=off, 0, 9, RESUME, 10m",
    "a guarantee among the unstoppable, teams.a.guarantee=4, preemption=on, 0, 9, NEVER, 10m",
    "a priority among partial borrowers, teams.b.guarantee=1, preemption=on, 5, 0, RESUME, 20m",
    "the same if they start over,       teams.b.guarantee=1, preemption=on, 5, 0, START_OVER, 20m",
    "a whole node among the same,       teams.b.guarantee=1, preemption=on, 0, 0, RESUME, 2h"
  })
  void anotherTeamsStreamDoesNotOvertakeWithoutEnd(
      String name,
      String terms,
      String preemption,
      int priority,
      int theirs,
      OnStop onStop,
      String within) {
    JobBuilder other = gpus(2).team("b").priority(theirs).onStop(onStop).takesMs(480_000);
    Rig pool =
        pool(terms, preemption, "min-run-time=5m")
            .nodes(1, 4)
            .submit("s", other)
            .run("1s")
            .submit("planted", gpus(4).team("a").priority(priority));
    for (int i = 0; i < Spans.parseMs(within) / 250_000; i++) {
      pool.run("250s").submit("s" + i, other);
    }

    assertThat(pool.run("1s").jobs(Decision.Place.class)).contains("planted");
  }

  @Test
  void aUserWhoFloodsATeamDoesNotHoldUpTheOthers() {
    pool("teams.lab.weight=1", "preemption=off")
        .nodes(1, 2)
        .submit("a b c d", gpus(1).team("lab").user("ann"))
        .run("1s")
        .submit("single", gpus(1).team("lab").user("bo"))
        .run("1s")
        .cancel("a")
        .run("1s")
        .shows("n0: b single");
  }

  @Test
  void theUserWhoHasHadLessGoesFirst() {
    pool("teams.lab.weight=1", "preemption=off")
        .nodes(1, 1)
        .submit("a b", gpus(1).team("lab").user("ann"))
        .run("1h")
        .submit("single", gpus(1).team("lab").user("bo"))
        .run("1s")
        .cancel("a")
        .run("1s")
        .shows("n0: single");
  }

  @Test
  void aUserLimitCapsEachUser() {
    Rig pool =
        pool("teams.lab.user-limit=1")
            .nodes(1, 4)
            .submit("a b", gpus(1).team("lab").user("ann"))
            .submit("c", gpus(1).team("lab").user("bo"))
            .run("1s")
            .shows("n0: a c");

    assertThat(pool.job("b").reason()).contains("the limit of user ann of team lab");
  }

  @Test
  void aParentsLimitCoversItsChildren() {
    Rig pool =
        division("teams.division.limit=2")
            .nodes(1, 4)
            .submit("r1 r2", gpus(1).team("red"))
            .submit("g1 g2", gpus(1).team("green"))
            .run("1s")
            .shows("n0: g1 r1");

    assertThat(pool.job("r2").reason()).contains("the limit of team division");
    assertThat(pool.chargeMilli("division")).isEqualTo(2000);
  }

  @Test
  void aChildReclaimsItsParentsGuaranteeFromOutsidersOnly() {
    division("teams.division.guarantee=2")
        .nodes(1, 2)
        .submit("sibling", gpus(1).team("green").priority(9))
        .submit("outsider", gpus(1).team("blue").priority(9))
        .run("1m")
        .submit("r1 r2", gpus(1).team("red"))
        .run("1m")
        .shows("n0: r1 sibling")
        .rests();
  }

  @Test
  void weightsApplyAtEachLevel() {
    division("teams.red.weight=3")
        .nodes(1, 8)
        .submit("r1 r2 r3 r4", gpus(1).team("red"))
        .submit("g1 g2 g3 g4", gpus(1).team("green"))
        .submit("b1 b2 b3 b4 b5", gpus(1).team("blue"))
        .run("1m")
        .shows("n0: b1 b2 b3 b4 g1 r1 r2 r3")
        .rests();
  }

  @Test
  void aCycleOfParentsIsRefused() {
    assertThat(lastRejection(division().configure("teams.division.parent=red")))
        .contains("cycle: division, red, division");
  }

  @Test
  void bagsGrowByTheirTeamsWeights() {
    pool("teams.a.weight=3", "teams.b.weight=1")
        .nodes(1, 8)
        .submit("b", gpus(1).between(1, 8).bag(1_000_000, 1).team("b").takesMs(86_400_000))
        .run("1m")
        .shows("n0: b*8")
        .submit("a", gpus(1).between(1, 8).bag(1_000_000, 1).team("a").takesMs(86_400_000))
        .run("1m")
        .shows("n0: a*6 b*2")
        .rests();
  }

  @Test
  void aGroupsNameIsItsTeamsOwn() {
    Rig pool =
        pool("teams.a.weight=1")
            .nodes(1, 4)
            .submit("a1 a2", gpus(1).team("a").group("sweep", 1))
            .submit("b1", gpus(1).team("b").group("sweep", 1))
            .run("1s")
            .shows("n0: a1 b1");

    assertThat(lastRejection(pool.cancel("sweep").shows("n0: a1 b1")))
        .contains("choose with --team");
    pool.sendAs("a", new JobEvent.End("sweep", "", "", 0, Outcome.CANCELLED)).shows("n0: b1");
  }

  @Test
  void aMistypedTeamIsRefusedAndToldTheNearest() {
    assertThat(
            lastRejection(
                pool("teams.vision.weight=1", "require.known-team=on")
                    .submit("j", gpus(1).team("vison"))))
        .contains("'vison'", "vision");
  }

  @ParameterizedTest(name = "held by ''{0}''")
  @CsvSource({"'', n0:", "a, n0: j"})
  void aTeamLiftsOnlyItsOwnHold(String holder, String layout) {
    pool()
        .nodes(1, 1)
        .submit("j", gpus(1).team("a"))
        .sendAs(holder, new JobEvent.Hold("j", "", ""))
        .sendAs("a", new JobEvent.Hold("j", "", ""))
        .sendAs("a", new JobEvent.Unhold("j", "", ""))
        .run("1s")
        .shows(layout)
        .send(new JobEvent.Unhold("j", "", ""))
        .run("1s")
        .shows("n0: j");
  }

  @Test
  void aPromiseIsTakenBackIfItComesToLendGpusForEver() {
    Rig pool =
        pool(new Physics(0, 0, 10_000), "teams.red.guarantee=2")
            .nodes(1, 4)
            .submit("low", gpus(4).team("blue"))
            .run("2m")
            .submit("fixed", gpus(4).team("red").priority(1).onStop(OnStop.NEVER))
            .run("1s");
    assertThat(pool.states("fixed")).isEqualTo("reserved");
    pool.configure("require.stoppable-borrowers=on").run("1m");
    assertThat(pool.states("low fixed")).isEqualTo("running waiting");
  }
}
