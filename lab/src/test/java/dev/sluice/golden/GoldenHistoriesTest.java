package dev.sluice.golden;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.chaos.Run;
import dev.sluice.config.Names;
import dev.sluice.config.Placement;
import dev.sluice.config.PolicyName;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.RandomPool;
import dev.sluice.fleet.Scenario;
import dev.sluice.fleet.Simulation;
import dev.sluice.message.JobEvent;
import dev.sluice.schema.DecisionKind;
import dev.sluice.sim.Trial;
import dev.sluice.workload.NodeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Pins what the engine decides. {@code -Dgolden.write} stores the present digests, and the commit
 * that does so says why they changed. {@code -Dgolden.seeds=N} widens the net for a large clean-up.
 */
class GoldenHistoriesTest {
  private static final Path GOLDEN = Path.of("src/test/resources/golden-histories.txt");
  private static final int JOBS = 60;

  @Test
  void theEngineDecidesAsItDid() throws IOException {
    Map<String, Consumer<Digest>> histories = new LinkedHashMap<>();
    for (PolicyName policy : PolicyName.values()) {
      histories.put(Names.of(policy) + "/teams", digest -> Trial.of(manyTeams(policy), digest));
      for (Placement.Name placement : Placement.Name.values()) {
        Map<String, String> settings =
            Map.of("policy", Names.of(policy), "placement", Names.of(placement));
        String name = Names.of(policy) + "/" + Names.of(placement);
        histories.put(
            name, digest -> Trial.of(crowdedPool(name.hashCode()).with(settings), digest));
      }
    }

    LongStream.range(0, Long.getLong("golden.seeds", 60))
        .forEach(seed -> histories.put("chaos/" + seed, digest -> Run.of(seed, digest)));

    Set<DecisionKind> kinds = ConcurrentHashMap.newKeySet();
    List<String> lines =
        List.copyOf(histories.entrySet()).parallelStream()
            .map(
                history -> {
                  Digest digest = new Digest();
                  history.getValue().accept(digest);
                  kinds.addAll(digest.kinds);
                  return history.getKey() + " " + digest.finish();
                })
            .toList();

    if (Boolean.getBoolean("golden.write")) {
      Files.write(GOLDEN, lines);
    }
    assertThat(lines).isSubsetOf(Files.readAllLines(GOLDEN));
    assertThat(kinds).containsAll(EnumSet.complementOf(EnumSet.of(DecisionKind.UNKNOWN)));
  }

  /** More work than fits, with teams, gangs, elastic jobs and bags as the seed has it. */
  private static Scenario crowdedPool(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    RandomPool draws = new RandomPool(random);
    Map<String, String> settings = draws.settings();
    List<Scenario.Event> events = new ArrayList<>();
    draws.nodes(Simulation.POOL).forEach(node -> events.add(new Scenario.Plug(0, node)));
    long atMs = 0;
    for (int i = 0; i < JOBS; i++) {
      atMs += random.nextInt(2) * (long) random.nextInt(12_000);
      events.add(new Scenario.Send(atMs, new JobEvent.Submit("j" + i, "", draws.job())));
    }
    return new Scenario(settings, events, false);
  }

  /** Most teams have one user and no terms, which is when a round may leave them unvisited. */
  private static Scenario manyTeams(PolicyName policy) {
    SplittableRandom random = new SplittableRandom(Names.of(policy).hashCode());
    List<Scenario.Event> events = new ArrayList<>();
    NodeFile.uniform("4x8")
        .forEach(node -> events.add(new Scenario.Plug(0, node.inventory(Simulation.POOL))));
    for (int i = 0; i < 2 * JOBS; i++) {
      int workers = 1 + random.nextInt(3);
      JobBuilder job =
          JobBuilder.workers(workers)
              .team("t" + random.nextInt(30))
              .user(random.nextInt(8) == 0 ? "guest" : "")
              .priority(random.nextInt(8) / 7)
              .takesMs(1000 + random.nextInt(200_000));
      if (random.nextInt(4) == 0) {
        job.between(1, workers + 2).scaling(0.8);
      }
      events.add(new Scenario.Send(i * 1000L, new JobEvent.Submit("j" + i, "", job.build())));
    }

    return new Scenario(
        Map.of(
            "policy",
            Names.of(policy),
            "teams.t0.guarantee",
            "4",
            "min-run-time",
            "10s",
            "fair-share.half-life",
            "1m"),
        events,
        false);
  }
}
