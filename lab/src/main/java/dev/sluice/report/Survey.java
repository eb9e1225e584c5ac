package dev.sluice.report;

import static java.util.Objects.requireNonNull;

import dev.sluice.account.Accounts;
import dev.sluice.account.Figures;
import dev.sluice.account.JobAccount;
import dev.sluice.account.Prologue;
import dev.sluice.account.Waits;
import dev.sluice.audit.Audit;
import dev.sluice.check.Checker;
import dev.sluice.cluster.Shape;
import dev.sluice.config.BadInputException;
import dev.sluice.engine.Engine;
import dev.sluice.fleet.Simulation;
import dev.sluice.history.History;
import dev.sluice.history.PoolImage;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.Device;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.JournalEntry;
import dev.sluice.wire.Wire;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one pool's history into a {@link Run}, which begins with the first job. It keeps an account
 * of each job; all else is bounded.
 */
public final class Survey implements Consumer<HistoryRecord> {
  private static final int MOST_BARS = 60_000;
  private static final int MOST_DECISIONS = 30_000;
  private static final int SAMPLES_PER_STEP = 4;

  private final String pool;
  private final long fromMs;
  private final Accounts accounts = new Accounts();
  private final Checker checker = new Checker();
  private final Series series = new Series();
  private final Series.Level capacity = series.level();
  private final Series.Level fragmented = series.level();
  private final Timeline timeline = new Timeline(MOST_BARS);
  private final Occupancy occupancy = new Occupancy(series, timeline);
  private final DecisionSample decisions = new DecisionSample(MOST_DECISIONS);
  private final Engine engine;
  private final List<Decision> decided = new ArrayList<>();
  private @Nullable HistoryRecord entry;
  private @Nullable JournalEntry request;
  private long startMs = Long.MAX_VALUE;
  private long firstMs = Long.MAX_VALUE;
  private long lastMs = Long.MIN_VALUE;
  private long elapsedMs;
  private long nextSampleMs;

  /** For a simulation, as it runs. */
  public Survey(long fromMs) {
    this(Simulation.POOL, fromMs, Optional.empty());
  }

  private Survey(String pool, long fromMs, Optional<PoolImage> start) {
    this.pool = pool;
    this.fromMs = fromMs;
    engine =
        start
            .map(image -> image.engine(Engine.Listener.NONE))
            .orElseGet(() -> new Engine(pool, Engine.Listener.NONE));
    start.ifPresent(
        image -> {
          checker.resume(image.pool(), image.nodes().toList(), image.jobs().toList());
          Prologue.of(image, accounts, this::chart);
        });
  }

  /**
   * A run for each pool that had jobs, or else for each pool, named {@code name} and, if there are
   * several, its pool. There is none if no part of the history lies between the two times.
   *
   * @param history ends at {@code toMs}
   * @param audit the history's
   */
  public static List<Run> of(History history, long fromMs, long toMs, Audit audit, String name)
      throws IOException {
    Map<String, Survey> pools = new TreeMap<>();
    for (String pool : history.pools()) {
      history
          .start(pool)
          .ifPresent(image -> pools.put(pool, new Survey(pool, fromMs, Optional.of(image))));
    }
    history
        .read(
            record ->
                pools
                    .computeIfAbsent(
                        record.getPool(), pool -> new Survey(pool, fromMs, Optional.empty()))
                    .accept(record))
        .requireWhole();
    if (toMs != History.END) {
      // Jobs go on waiting from the last entry until the cut, if the history shows that it came.
      history
          .untimed()
          .read(
              record -> {
                Survey survey = pools.get(record.getPool());
                if (survey != null && record.getTimeMs() > toMs) {
                  survey.lastMs = toMs;
                }
              });
    }
    List<Run> runs =
        pools.values().stream()
            .filter(survey -> survey.lastMs >= fromMs)
            .map(
                survey ->
                    survey.finish(pools.size() == 1 ? name : name + ": " + survey.pool, audit))
            .toList();
    return runs.stream().anyMatch(Run::hadJobs)
        ? runs.stream().filter(Run::hadJobs).toList()
        : runs;
  }

  @Override
  public void accept(HistoryRecord record) {
    checker.accept(record);
    accounts.accept(record);
    if (record.getEntry() != null) {
      replayEntry();
      entry = record;
    } else if (record.getDecision() != null) {
      decided.add(record.getDecision());
    }
    chart(record);
  }

  private void chart(HistoryRecord record) {
    if (record.getEntry() != null) {
      request = record.getEntry();
      firstMs = Math.min(firstMs, record.getTimeMs());
      lastMs = Math.max(lastMs, record.getTimeMs());
      advance(record.getTimeMs());
      if (record.getEntry().getReport() != null) {
        var heartbeat = record.getEntry().getReport().getHeartbeat();
        timeline.see(
            heartbeat.getNode(), heartbeat.getDevices().stream().map(Device::getUuid).toList());
      }
    } else if (record.getDecision() != null) {
      take(record.getDecision());
    }
  }

  /** Call this once, after a simulation's last record. */
  public Run finish(String name) {
    return finish(name, null);
  }

  private Run finish(String name, @Nullable Audit audit) {
    if (entry != null && lastMs > entry.getTimeMs()) {
      replayEntry();
      advance(lastMs);
      accounts.readAt(lastMs);
    }
    checker.finish();
    occupancy.finish(elapsedMs);
    boolean hadJobs = startMs != Long.MAX_VALUE;
    long beginMs = hadJobs ? startMs : Math.max(fromMs, firstMs);
    long violations = checker.violations().count();
    List<JobAccount> jobs =
        accounts.jobs().stream().filter(job -> job.submitMs() >= fromMs).toList();
    return new Run(
        name,
        pool,
        beginMs,
        Math.max(beginMs, lastMs),
        hadJobs,
        audit == null,
        false,
        jobs,
        Figures.of(accounts.settings(), jobs, violations),
        Waits.soFar(jobs),
        audit == null ? Checks.ofSimulation(violations) : Checks.of(audit),
        occupancy.heldGpuHours(),
        new Run.Charts(
            series.widthMs(),
            series.means(capacity),
            occupancy.heldGpus(),
            series.means(fragmented),
            occupancy.runningJobs(),
            occupancy.waitingByQueue(),
            occupancy.gpusByTeam()),
        timeline.picture(),
        decisions.kept());
  }

  private void take(Decision decision) {

    if (decision.getKind() == DecisionKind.ACCEPT && request != null) {
      for (var job : Accounts.submitted(request)) {
        startMs = Math.min(startMs, Math.max(fromMs, decision.getTimeMs()));
        occupancy.arrive(accounts.last(job.job()));
      }
    } else if (decision.getKind() == DecisionKind.RESUBMIT) {
      accounts.find(decision.getJob()).ifPresent(occupancy::arrive);
    }
    occupancy.apply(decision, elapsedMs);
    if (decision.getTimeMs() >= fromMs) {
      decisions.add(decision);
    }
  }

  private void advance(long timeMs) {
    if (timeMs <= startMs || timeMs - startMs <= elapsedMs) {
      return;
    }
    elapsedMs = timeMs - startMs;
    // Measuring looks at every node, so it is done only a few times in each step of the charts.
    if (elapsedMs >= nextSampleMs) {
      nextSampleMs = elapsedMs + series.widthMs() / SAMPLES_PER_STEP;
      capacity.value =
          (double) requireNonNull(engine.statuses().summary().summary()).totalMilli() / Shape.WHOLE;
      fragmented.value = engine.statuses().fragmentedMilli() / Shape.WHOLE;
    }
    series.advance(elapsedMs);
  }

  /** Only the engine knows which nodes take work, and what typical workers ask. */
  private void replayEntry() {
    if (entry == null) {
      return;
    }
    try {
      engine.replay(
          entry.getJournalOffset(),
          entry.getTimeMs(),
          Wire.ENTRY.fromAvro(entry.getEntry()),
          decided.stream().map(decision -> Wire.fromAvro(decision).decision()).toList());
    } catch (RuntimeException e) {
      // A history is input: one that was tampered with may describe what no pool could be.
      throw new BadInputException(
          "the history of pool "
              + pool
              + " cannot be followed at journal offset "
              + entry.getJournalOffset()
              + "; `sluice audit` says why",
          e);
    }
    decided.clear();
  }
}
