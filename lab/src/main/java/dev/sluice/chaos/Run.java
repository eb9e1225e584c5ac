package dev.sluice.chaos;

import static java.util.Objects.requireNonNull;

import dev.sluice.cluster.Heartbeat;
import dev.sluice.config.PolicyName;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.fleet.Fleet;
import dev.sluice.fleet.Physics;
import dev.sluice.fleet.RandomPool;
import dev.sluice.fleet.SimulatedNode;
import dev.sluice.fleet.Simulation;
import dev.sluice.fleet.Timers;
import dev.sluice.message.Entry;
import dev.sluice.message.JobEvent;
import dev.sluice.schema.HistoryRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One seed's run: a storm of faults, and then a calm in which every job that fits must end. */
public final class Run implements Fleet.Uplink {
  private static final long STORM_MS = 150_000;

  /** Long enough for the troubles that began in the storm to end. */
  private static final long AFTERMATH_MS = 120_000;

  private static final long PATIENCE_MS = 4 * 3_600_000;

  /** What came of it. A run stops at its first violation. */
  public record Result(
      long seed,
      List<String> violations,
      List<String> stuck,
      Map<Fault, Long> faults,
      Map<String, Long> decisions) {
    Result alsoStuck(List<String> jobs) {
      return new Result(
          seed,
          violations,
          Stream.concat(stuck.stream(), jobs.stream()).toList(),
          faults,
          decisions);
    }
  }

  private final Timers timers = new Timers();
  private final Broker broker = new Broker(timers);
  private final Referee referee;
  private final Map<String, Machine> machines = new LinkedHashMap<>();
  private final Dice dice;
  private final Fleet fleet;
  private final List<Copy> copies = new ArrayList<>();
  private final Operator operator;

  private Run(long seed, Consumer<HistoryRecord> reader, boolean calm) {
    referee = new Referee(broker, reader);
    dice = new Dice(seed);
    if (calm) {
      dice.calm();
    }
    RandomPool draws = new RandomPool(dice.random);
    fleet =
        new Fleet(
            new Physics(500, dice.pick(List.of(0L, 300L)), dice.pick(List.of(0L, 2000L))), timers);
    Settings settings = Settings.of(draws.settings());
    copies.add(copy(settings, false));
    if (dice.strikes(Fault.SECOND_COPY, 0.6)) {
      // Its settings must never count, so they are ones under which no job would end.
      timers.after(
          dice.ofCopies.nextLong(1000, STORM_MS / 3),
          () -> addSecondCopy(Settings.of(Map.of(Settings.PAUSED.key(), "on"))));
    }
    draws
        .nodes(Simulation.POOL)
        .forEach(
            node ->
                machines.put(
                    node.node(), new Machine(fleet.plug(node), timers, broker, dice, referee)));
    Submitter submitter = new Submitter(timers, broker, dice, fleet, referee);
    List<String> jobs = submitter.plan(draws, STORM_MS);
    if (settings.get(Settings.POLICY) == PolicyName.ELASTIC_TIRESIAS
        && !calm
        && dice.random.nextInt(4) == 0) {
      submitter.crowdAnElasticJob();
    }
    operator = new Operator(broker, dice, jobs, List.copyOf(machines.keySet()));
    timers.after(1000, this::everySecond);
  }

  public static Result of(long seed) {
    return of(seed, record -> {});
  }

  /** The reader hears the history as the checker does. */
  public static Result of(long seed, Consumer<HistoryRecord> reader) {
    return play(seed, new Run(seed, reader, false));
  }

  /** The same pool and jobs, with the delays of messages and workers and nothing worse. */
  public static Result withoutFaults(long seed, Consumer<HistoryRecord> reader) {
    return play(seed, new Run(seed, reader, true));
  }

  private static Result play(long seed, Run run) {
    try {
      run.runUntil(STORM_MS);
      run.dice.calm();
      run.runUntil(STORM_MS + AFTERMATH_MS);
      while (!run.copies.stream().allMatch(Copy::isRunning) || !run.broker.isUp()) {
        run.runUntil(run.timers.nowMs() + AFTERMATH_MS);
      }
      long endMs = run.timers.nowMs() + PATIENCE_MS;
      run.operator.tidyUp();
      do {
        run.operator.helpToEnd(run.referee);
        run.runUntil(run.timers.nowMs() + 10_000);
      } while (!run.referee.unfinished().isEmpty()
          && run.timers.nowMs() < endMs
          && !run.referee.hasViolation());
    } catch (RuntimeException e) {
      run.referee.fault(
          "the job would crash: "
              + e
              + " at "
              + Arrays.stream(e.getStackTrace()).limit(6).toList());
    }
    List<String> violations = run.referee.violations();
    return new Result(
        seed,
        violations,
        violations.isEmpty() ? run.referee.unfinished() : List.of(),
        run.dice.struck,
        run.referee.decisions);
  }

  @Override
  public void heartbeat(Heartbeat heartbeat) {
    requireNonNull(machines.get(heartbeat.node())).send(heartbeat);
  }

  @Override
  public void event(SimulatedNode from, JobEvent event) {
    requireNonNull(machines.get(from.name())).send(event);
  }

  private void runUntil(long endMs) {
    while (timers.nowMs() < endMs) {
      timers.advanceTo(
          Math.max(
              timers.nowMs(),
              Math.min(
                  timers.nextMs(), deciding().mapToLong(Copy::dueMs).min().orElse(Spans.NEVER))));
      fleet.flush(this);
      deciding().toList().forEach(Copy::run);
    }
  }

  private Copy copy(Settings settings, boolean second) {
    return new Copy(
        timers,
        dice,
        referee,
        new FrontStage(timers, broker, dice, settings, second),
        new BackStage(
            timers,
            broker,
            dice,
            referee,
            fleet,
            assignment -> requireNonNull(machines.get(assignment.node())).receive(assignment),
            second));
  }

  /** Only once the first has started, for the settings of the first to start do count. */
  private void addSecondCopy(Settings settings) {
    if (broker.journal.stream().anyMatch(entry -> entry.value() instanceof Entry.Start)) {
      copies.add(copy(settings, true));
    }
  }

  private void everySecond() {
    timers.after(1000, this::everySecond);
    if (isDeciding()) {
      broker.offer(new Broker.Probe());
    }
    if (dice.isCalm()) {
      return;
    }
    machines.values().forEach(Machine::tempt);
    if (dice.strikes(Fault.OPERATOR_MEDDLES, 0.08)) {
      operator.meddle();
    }
    if (isDeciding() && dice.strikes(Fault.BROKER_OUTAGE, 0.004)) {
      broker.setUp(false);
      timers.after(outageMs(), this::restartBroker);
    }
    for (Copy copy : deciding().toList()) {
      if (dice.random.nextInt(8) == 0) {
        copy.checkpoint();
      } else if (dice.strikes(Fault.JOB_OUTAGE, 0.004)) {
        copy.kill(outageMs());
      } else if (dice.strikes(Fault.COPY_FROZEN, 0.004)) {
        copy.freeze(outageMs());
      }
    }
  }

  private void restartBroker() {
    broker.setUp(true);
    copies.forEach(Copy::flush);
  }

  /** Up to many times the heartbeat timeout. */
  private long outageMs() {
    return dice.random.nextLong(dice.pick(List.of(5_000, 30_000, 300_000)));
  }

  private boolean isDeciding() {
    return deciding().findAny().isPresent();
  }

  private Stream<Copy> deciding() {
    return copies.stream().filter(copy -> copy.isRunning() && broker.isUp());
  }
}
