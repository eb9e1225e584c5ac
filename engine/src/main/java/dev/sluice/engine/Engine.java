package dev.sluice.engine;

import dev.sluice.cluster.Assignment;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.engine.apply.Applier;
import dev.sluice.engine.model.Changes;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.round.Round;
import dev.sluice.engine.round.lifecycle.Answers;
import dev.sluice.flow.graph.FlowGraph;
import dev.sluice.message.Decision;
import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.state.StoredJob;
import dev.sluice.state.StoredNode;
import dev.sluice.state.StoredPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides for one pool. It reads no clock, starts no thread and does no I/O, so the same journal
 * always gives the same decisions. Not thread-safe.
 */
public final class Engine {
  /**
   * Changes once in each release that could decide other facts from a whole journal. The wording of
   * reasons is no fact.
   */
  public static final String VERSION = "2";

  /** Rounds are paced for every so many nodes, and jobs that run or are in line. */
  private static final int PACE_SIZE = 10_000;

  /** A round looks at every bucket, which costs as much as so many nodes or jobs do. */
  private static final long PACE_PER_BUCKET = 100;

  private static final int UNPACED_BUCKETS = 100;

  /** Hears what each step comes to: its decisions, then its assignments. */
  public interface Listener extends Changes {
    Listener NONE = new Listener() {};

    default void decided(Issued decision) {}

    default void assigned(Assignment assignment) {}

    /** The node is retired, so its last assignment can be deleted. */
    default void retired(String node) {}

    /** A flow network was solved. */
    default void flowRound(FlowGraph graph) {}
  }

  private final Pool pool;
  private final String version;
  private final Listener listener;
  private final Applier applier;
  private final Answers answers;
  private final Round round;
  private final List<Decision> decided = new ArrayList<>();

  public Engine(String pool, Listener listener) {
    this(VERSION, StoredPool.empty(pool), List.of(), List.of(), listener);
  }

  /** Goes on from stored state, in any order. Only tests of upgrades pass another version. */
  public Engine(
      String version,
      StoredPool stored,
      Iterable<StoredNode> nodes,
      Iterable<StoredJob> jobs,
      Listener listener) {
    this.version = version;
    this.pool = new Pool(stored, nodes, jobs, listener);
    this.listener = listener;
    this.applier = new Applier(pool);
    this.answers = new Answers(pool, this::decide);
    this.round = new Round(pool, this::decide, listener::flowRound);
  }

  /** Applies the next journal entry and decides what follows from it. */
  public void step(long offset, long timeMs, Entry next) {
    long firstSeq = pool.position().seq() + 1;
    if (applier.apply(offset, timeMs, next)) {
      answers.answer((Entry.Request) next);
    } else if (isOwnJournal() && isRoundDue(next)) {
      long previousRoundMs = pool.lastRoundMs();
      applier.round(() -> round.run(previousRoundMs));
    }
    boolean advice = pool.is(Settings.ADVISE_ONLY);
    for (int i = 0; i < decided.size(); i++) {
      listener.decided(
          new Issued(
              pool.name(),
              firstSeq + i,
              timeMs,
              pool.nowMs(),
              offset,
              version,
              i == decided.size() - 1,
              advice,
              decided.get(i)));
    }
    decided.clear();
    applier.reassign(listener::assigned, listener::retired);
  }

  /**
   * Applies an entry and the decisions that were once made on it, by whatever version, and decides
   * nothing. The listener hears the assignments but not the decisions.
   */
  public void replay(long offset, long timeMs, Entry next, List<Decision> stored) {
    applier.apply(offset, timeMs, next);
    if (next instanceof Entry.Tick && !stored.isEmpty()) {
      applier.round(() -> stored.forEach(applier::apply));
    } else {
      stored.forEach(applier::apply);
    }
    applier.reassign(listener::assigned, listener::retired);
  }

  /** Whether the latest start entry is of this version, without which it runs no rounds. */
  public boolean isOwnJournal() {
    return version.equals(pool.engineVersion());
  }

  /** The journal time from which a tick will run a round, or {@link Spans#NEVER}. */
  public long nextRoundMs() {
    long dueMs = roundDueMs();
    return dueMs >= Spans.NEVER
        ? Spans.NEVER
        : pool.position().timeMs() + Math.max(0, dueMs - pool.nowMs());
  }

  /** Of the last entry applied; -1 if none. */
  public long offset() {
    return pool.position().offset();
  }

  public long seq() {
    return pool.position().seq();
  }

  public Settings settings() {
    return pool.settings();
  }

  public boolean needsDurations() {
    return pool.policy().needsDurations();
  }

  public StoredPool stored() {
    return pool.stored();
  }

  public Optional<StoredJob> storedJob(String id) {
    return Optional.ofNullable(pool.findJob(id)).map(Job::stored);
  }

  public Optional<StoredNode> storedNode(String name) {
    return Optional.ofNullable(pool.nodes().find(name)).map(Node::stored);
  }

  /** Sorted, finished ones included. */
  public List<String> jobs() {
    return pool.jobIds().stream().sorted().toList();
  }

  public List<String> nodes() {
    return pool.nodes().sorted().stream().map(Node::name).toList();
  }

  /** What each node that has joined should be running now, for when the topic may not say so. */
  public List<Assignment> assignments() {
    return applier.assignments();
  }

  public Statuses statuses() {
    return new Statuses(pool, round::line);
  }

  private boolean isRoundDue(Entry entry) {
    return entry instanceof Entry.Tick && roundDueMs() <= pool.nowMs();
  }

  private long roundDueMs() {

    long size =
        (long) pool.nodes().size()
            + pool.unfinished()
            - pool.index().gated()
            + PACE_PER_BUCKET * Math.max(0, pool.index().buckets().size() - UNPACED_BUCKETS);
    return Math.max(
        round.dueMs(), pool.lastRoundMs() + pool.get(Settings.PACE_MS) * size / PACE_SIZE);
  }

  private void decide(Decision decision) {
    decided.add(decision);
    applier.apply(decision);
  }
}
