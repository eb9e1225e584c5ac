package dev.sluice.chaos;

import dev.sluice.check.Checker;
import dev.sluice.cluster.Assignment;
import dev.sluice.cluster.Shape;
import dev.sluice.config.Names;
import dev.sluice.fleet.SimulatedNode;
import dev.sluice.fleet.SimulatedWorker;
import dev.sluice.fleet.Simulation;
import dev.sluice.history.PoolImage;
import dev.sluice.history.Snapshotter;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.message.JobEvent;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.sim.Recorder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads the decisions as a consumer would, holds them to the independent checker, and looks at what
 * really runs.
 */
final class Referee {
  static final String FLOW_ROUND = "flow-round";

  /** The installation of a second machine under a node's name. */
  static final String RIVAL = "rival";

  final Map<String, Long> decisions = new TreeMap<>();

  /** Nodes that were really away at some time. No other may be given up. */
  final Set<String> troubled = new HashSet<>();

  /** Those that have joined. */
  final Set<String> known = new HashSet<>();

  /** Far more than a run needs. Without a bound, one that never rests fills the heap. */
  private static final long MOST_STARTS = 20_000;

  private final Broker broker;
  private final Checker checker = new Checker();
  private final Consumer<HistoryRecord> readers;
  private final Map<Long, Issued> bySeq = new HashMap<>();
  private final List<String> faults = new ArrayList<>();

  /** The jobs that were sent and have not ended, with what they were last told. */
  private final Map<String, Cause> open = new TreeMap<>();

  private final Set<String> accepted = new HashSet<>();
  private final List<HistoryRecord> sinceSnapshot = new ArrayList<>();
  private Optional<PoolImage> snapshot = Optional.empty();
  private long seq;
  private int entries;
  private long starts;

  Referee(Broker broker, Consumer<HistoryRecord> reader) {
    this.broker = broker;
    this.readers = checker.andThen(reader).andThen(sinceSnapshot::add);
  }

  void sent(String job) {
    open.put(job, Cause.NONE);
  }

  void read(Issued issued) {
    Issued first = bySeq.putIfAbsent(issued.seq(), issued);
    if (first != null && !first.equals(issued)) {
      fault("seq " + issued.seq() + " was written as " + first + " and again as " + issued);
    }
    if (issued.seq() != seq + 1) {
      return;
    }
    seq++;
    for (; entries <= issued.journalOffset(); entries++) {
      readers.accept(
          Recorder.record(
              Simulation.POOL,
              entries,
              broker.journal.get(entries).timeMs(),
              broker.journal.get(entries).value()));
    }
    var record = Recorder.record(issued);
    readers.accept(record);
    count(Names.of(record.getDecision().getKind()));
    Decision decision = issued.decision();
    if (decision instanceof Decision.Answer) {
      // One that is sent again after it has been forgotten is a new job.
      for (String job : submitted(issued)) {
        if (decision instanceof Decision.Accept) {
          accepted.add(job);
          open.put(job, Cause.NONE);
        } else if (decision instanceof Decision.Reject && !accepted.contains(job)) {
          open.remove(job);
        }
      }
    } else if (decision instanceof Decision.Resubmit || decision instanceof Decision.Enqueue) {
      open.put(((Decision.OfJob) decision).job(), Cause.NONE);
    } else if (decision instanceof Decision.Finish finish) {
      open.remove(finish.job());
    } else if (decision instanceof Decision.Wait wait) {
      open.put(wait.job(), wait.cause());
    } else if (decision instanceof Decision.Place place) {
      if (++starts > MOST_STARTS) {
        throw new IllegalStateException("it starts and stops " + place.job() + " without end");
      }
      open.put(place.job(), Cause.NONE);
    } else if (decision instanceof Decision.Join join) {
      known.add(join.node());
    } else if (decision instanceof Decision.Lose lose && !troubled.contains(lose.node())) {
      fault("seq " + seq + " gives up " + lose.node() + ", which was never away");
    }
  }

  private List<String> submitted(Issued issued) {
    return broker.journal.get((int) issued.journalOffset()).value() instanceof Entry.Job job
            && job.event() instanceof JobEvent.Submission submission
        ? submission.jobs().stream().map(JobEvent::job).toList()
        : List.of();
  }

  /** Takes one as the job would have, at some point since the last. */
  Optional<PoolImage> snapshot(SplittableRandom random) {
    int end = random.nextInt(sinceSnapshot.size() + 1);
    while (end > 0 && !endsEntry(sinceSnapshot.get(end - 1))) {
      end--;
    }
    if (end > 0) {
      Snapshotter snapshotter = new Snapshotter(Simulation.POOL, snapshot);
      sinceSnapshot.subList(0, end).forEach(snapshotter);
      sinceSnapshot.subList(0, end).clear();
      snapshot = Optional.of(snapshotter.take());
    }
    return snapshot;
  }

  private static boolean endsEntry(HistoryRecord record) {
    return record.getDecision() != null && record.getDecision().getLast();
  }

  Map<String, Cause> open() {
    return Collections.unmodifiableMap(open);
  }

  void read(Assignment assignment) {
    if (assignment.installation().equals(RIVAL) && !troubled.contains(assignment.node())) {
      fault("a second agent took the name of " + assignment.node() + ", which was never away");
    }
  }

  /** The ground truth, which no report or decision comes into. */
  void inspect(SimulatedNode node) {
    Map<String, Integer> milliByDevice = new HashMap<>();
    for (SimulatedWorker worker : node.workers()) {
      for (String device : worker.isAlive() ? worker.task().devices() : List.<String>of()) {
        if (milliByDevice.merge(device, worker.task().milli(), Integer::sum) > Shape.WHOLE) {
          fault("device " + device + " has two owners, the second being " + worker.report().job());
        }
      }
    }
  }

  void count(String kind) {
    decisions.merge(kind, 1L, Long::sum);
  }

  void fault(String fault) {
    faults.add(fault);
  }

  boolean hasViolation() {
    return !faults.isEmpty() || checker.violations().count() > 0;
  }

  /** The checker's findings come first. */
  List<String> violations() {
    return Stream.concat(
            checker.violations().first().stream().map(violation -> "checker: " + violation),
            faults.stream())
        .toList();
  }

  /**
   * The jobs that could run and have not ended. One that never can may keep others waiting for
   * good.
   */
  List<String> unfinished() {
    Set<Cause> hopeless = EnumSet.of(Cause.NEVER_FITS, Cause.DEPENDENCY_FAILED);
    if (open.values().stream().anyMatch(hopeless::contains)) {
      hopeless.add(Cause.DEPENDENCY);
    }
    return open.entrySet().stream()
        .filter(job -> !hopeless.contains(job.getValue()))
        .map(job -> job.getKey() + " (" + Names.of(job.getValue()) + ")")
        .toList();
  }
}
