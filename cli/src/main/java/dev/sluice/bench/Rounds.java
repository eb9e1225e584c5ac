package dev.sluice.bench;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Physics;
import dev.sluice.fleet.Scenario;
import dev.sluice.fleet.Simulation;
import dev.sluice.message.Decision;
import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Outcome;
import dev.sluice.workload.NodeFile;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Times the engine's rounds alone, on a virtual clock, in a full cluster with steady arrivals and
 * exits.
 */
public final class Rounds implements Simulation.Witness {
  /**
   * What was measured.
   *
   * @param busyPercent the engine's time, with all its entries, as a part of the virtual time that
   *     passed
   */
  public record Result(
      String policy,
      long rounds,
      double p50RoundMs,
      double p99RoundMs,
      double decisionsPerRound,
      double microsPerDecision,
      double busyPercent,
      long heapMib) {}

  private final Samples rounds = new Samples();
  private final Deque<String> running = new ArrayDeque<>();
  private boolean tick;
  private long stepStartNanos;
  private long busyNanos;
  private long decisions;
  private long jobs;

  private Rounds() {}

  /** With {@code elastic}, one job in eleven is. */
  public static Result measure(
      Load load, Map<String, String> settings, boolean elastic, Variety variety) {
    return new Rounds().run(load, settings, elastic, variety);
  }

  private Result run(Load load, Map<String, String> settings, boolean elastic, Variety variety) {
    Simulation pool =
        new Simulation(
            new Scenario(settings, List.of(), false).settings(), Physics.FREE, false, 0, this);
    Runnable arrive =
        () ->
            pool.happen(
                new Scenario.Send(
                    0, variety.vary(load.longJob(jobs, elastic && jobs % 11 == 0), jobs++)));
    List<NodeRow> nodes = NodeFile.uniform(load.nodes() + "x" + load.gpus());
    nodes.forEach(node -> pool.happen(new Scenario.Plug(0, node.inventory(Simulation.POOL))));
    variety.before(pool, nodes);
    IntStream.range(0, load.totalGpus() + load.waiting()).forEach(i -> arrive.run());

    // Past the minimum run time, so that every running job is a candidate for displacement.
    pool.runUpTo(1000 + Settings.MIN_RUN_TIME_MS.in(settings));
    variety.after(pool, nodes, load);
    // The first pass warms up.
    pass(pool, load, arrive);
    pass(pool, load, arrive);
    System.gc();
    long heapBytes = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    return new Result(
        Names.of(pool.engine().settings().get(Settings.POLICY)),
        rounds.count(),
        rounds.percentileMs(50),
        rounds.percentileMs(99),
        tenths((double) decisions / (double) rounds.count()),
        tenths(busyNanos / 1e3 / (double) decisions),
        Math.round(busyNanos / 1e5 / load.seconds()) / 100.0,
        heapBytes >> 20);
  }

  private void pass(Simulation pool, Load load, Runnable arrive) {
    rounds.clear();
    busyNanos = 0;
    decisions = 0;
    long startMs = pool.nowMs();
    for (long i = 1; i <= (long) load.ratePerS() * load.seconds(); i++) {
      arrive.run();
      if (!running.isEmpty()) {
        pool.send(new JobEvent.End(running.remove(), "bench", "", 0, Outcome.SUCCEEDED));
      }
      pool.runUpTo(startMs + i * 1000 / load.ratePerS());
    }
  }

  @Override
  public void entry(long offset, long timeMs, Entry entry) {
    tick = entry instanceof Entry.Tick;
    stepStartNanos = System.nanoTime();
  }

  @Override
  public void decided(Issued decision) {
    decisions++;
    if (decision.decision() instanceof Decision.Reject reject) {
      throw new BadInputException("the pool refused a part of the load: " + reject.reason());
    }
    if (decision.decision() instanceof Decision.Place place && !place.job().startsWith("pin-")) {
      running.add(place.job());
    }
  }

  @Override
  public void stepped() {
    long nanos = System.nanoTime() - stepStartNanos;
    busyNanos += nanos;
    if (tick) {
      rounds.addNanos(nanos);
    }
  }

  private static double tenths(double value) {
    return Math.round(10 * value) / 10.0;
  }
}
