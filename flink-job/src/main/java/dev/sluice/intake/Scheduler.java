package dev.sluice.intake;

import dev.sluice.cluster.Assignment;
import dev.sluice.config.Deployment;
import dev.sluice.config.StorageFormat;
import dev.sluice.engine.Engine;
import dev.sluice.flow.graph.FlowGraph;
import dev.sluice.message.Decision;
import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.message.Status;
import dev.sluice.wire.Codec;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one pool's journal to its engine, and sees to it that no {@code seq} is ever written with
 * other bytes: not after a restore, not by a second copy of the job, and not after an upgrade.
 */
public final class Scheduler {
  private static final String REBUILD = "`sluice rebuild` makes a savepoint to start from";

  /** The records for the output topics. */
  public interface Output {
    void decided(Issued decision);

    void assigned(Assignment assignment);

    /** The node's assignment is to be deleted. */
    void retired(String node);

    /** A null status is to be deleted. */
    void status(String key, @Nullable Status status);

    /** A flow network was solved, which is news only to those who count. */
    default void solvedFlow() {}
  }

  /** The pool's partition of the decisions topic. Only an upgrade reads it. */
  @FunctionalInterface
  public interface Written {
    /** In the order written, repeats included, from no later than the first past {@code seq}. */
    Iterator<Issued> after(long seq);
  }

  private final String pool;
  private final String version;
  private final boolean acceptsLoss;
  private final Written written;
  private final Output out;
  private final PoolRecords records;
  private final long rebuiltAt;
  private final long pastEnd;
  private final StaleStatuses stale;
  private final Set<String> unsavedJobs = new LinkedHashSet<>();
  private final Set<String> unsavedNodes = new LinkedHashSet<>();
  private final List<String> ended = new ArrayList<>();
  private final Engine engine;
  private List<Assignment> resent;
  private boolean holdsStatus;
  private @Nullable Inheritance inheritance;

  /** Goes on from what {@link #save} wrote, which is nothing for a new pool. */
  public Scheduler(
      String pool,
      String version,
      boolean acceptsLoss,
      Map<String, byte[]> saved,
      Codec.WriterSchemas schemas,
      Written written,
      Output out) {
    this.pool = pool;
    this.version = version;
    this.acceptsLoss = acceptsLoss;
    this.written = written;
    this.out = out;
    records = new PoolRecords(schemas);
    rebuiltAt = PoolRecords.rebuiltAt(saved);
    pastEnd = PoolRecords.pastEnd(saved);
    stale = new StaleStatuses(pool);
    checkFormat("the savepoint", records.format(saved));
    engine = records.load(pool, version, saved, new Changes());
    stale.restore(engine.statuses());
    PoolRecords.owed(saved).forEach(stale::owe);
    resent = records.unsent(saved);
    // What was written last before the state was lost is not known, so all is written again.
    if (!resent.isEmpty() || engine.offset() < rebuiltAt - 1) {
      resent.forEach(out::assigned);
      allChanged();
    }
  }

  /** For looking only. */
  public Engine engine() {
    return engine;
  }

  /** Whether {@link #accept} would skip this entry, which then need not be decoded. */
  public boolean hasApplied(long offset) {
    return offset <= engine.offset();
  }

  /** Throws {@link StopException} if the entry cannot follow those before it. */
  public void accept(long offset, long timeMs, Entry entry) {
    if (hasApplied(offset)) {
      return;
    }
    if (offset != engine.offset() + 1) {
      lost(
          "the journal lacks offsets "
              + (engine.offset() + 1)
              + " to "
              + (offset - 1)
              + ". Restore them");
    }
    boolean wasInPast = isInPast();
    if (entry instanceof Entry.Start start) {
      checkFormat("the journal, from offset " + offset + ",", start.format());
      checkVersion(offset, start.engineVersion());
    }
    if (engine.isOwnJournal() || entry instanceof Entry.Start) {
      engine.step(offset, timeMs, entry);
    } else {
      inherit(offset, timeMs, entry);
    }
    if (!(entry instanceof Entry.Tick tick)) {
      stale.poolChanged();
    } else if (tick.pauseMs() > 0) {
      // It says when the next is due.
      stale.summaryChanged();
    }
    stale.advance(timeMs);
    ended.forEach(id -> stale.ended(id, engine.statuses()));
    ended.clear();
    if (wasInPast && !isInPast()) {
      allChanged();
    }
  }

  /** Stops, unless the operator has said to go on without what is lost. */
  public void lost(String what) {
    if (!acceptsLoss) {
      throw stop(what + ", or set " + Deployment.ACCEPT_DATA_LOSS.key() + "=on to go on without");
    }
  }

  public boolean hasStaleStatus() {
    return stale.isStale();
  }

  /** In place of {@link #flushStatus}, while another copy may have written later ones. */
  public void holdStatus() {
    holdsStatus = true;
    stale.teamsChanged();
  }

  /** Writes the statuses that are out of date. Must precede {@link #save}, which forgets them. */
  public void flushStatus() {
    holdsStatus = false;
    stale.flush(
        engine.statuses(),
        (key, status) -> {
          if (status == null || !isInPast()) {
            out.status(key, status);
          }
        });
  }

  public void save(Store store) {
    records.save(engine, unsavedJobs, unsavedNodes, store);
    PoolRecords.savePastEnd(pastEnd, store);
    PoolRecords.saveOwed(holdsStatus ? stale.owed() : List.of(), store);
    resent.forEach(assignment -> PoolRecords.markSent(assignment, store));
    resent = List.of();
    unsavedJobs.clear();
    unsavedNodes.clear();
  }

  /** A stray copy of the job may be cancelled here, and its old statuses would stay as the last. */
  private boolean isInPast() {
    return engine.offset() < pastEnd - 1;
  }

  private void allChanged() {
    engine.jobs().forEach(stale::jobChanged);
    engine.nodes().forEach(stale::nodeChanged);
    stale.teamsChanged();
    stale.poolChanged();
  }

  /** No setting excuses it, since what cannot be read cannot be skipped either. */
  private void checkFormat(String what, int format) {
    Optional<String> problem = StorageFormat.problem(what, format);
    if (problem.isPresent()) {
      throw stop(problem.get());
    }
  }

  private void checkVersion(long offset, String started) {
    String which =
        "engine version "
            + started
            + " started at journal offset "
            + offset
            + ", and this is version "
            + version;
    if (started.equals(version)) {
      if (!engine.isOwnJournal() && engine.offset() >= 0 && !inheritance().isExhausted()) {
        throw stop(
            "another engine version has decided past journal offset " + offset + ". " + REBUILD);
      }
      inheritance = null;
    } else if (offset >= rebuiltAt && engine.offset() < 0) {
      throw stop(which + ", with no state. " + REBUILD);
    } else if (offset >= rebuiltAt && engine.isOwnJournal()) {
      throw stop(which + ". If that one runs, leave this one stopped. If not, " + REBUILD);
    }
  }

  /**
   * Another version's entry is applied with that version's decisions. Only the requests that it
   * never got to are answered here, since each must have its answer.
   */
  private void inherit(long offset, long timeMs, Entry entry) {
    if (entry instanceof Entry.Request && inheritance().isExhausted()) {
      engine.step(offset, timeMs, entry);
    } else {
      List<Decision> decisions = inheritance().take(offset);
      engine.replay(offset, timeMs, entry, decisions);
      decisions.forEach(this::note);
    }
  }

  private Inheritance inheritance() {
    if (inheritance == null) {
      inheritance = new Inheritance(version, engine.seq(), written.after(engine.seq()), this::lost);
    }
    return inheritance;
  }

  private void note(Decision decision) {
    stale.poolChanged();
    if (decision instanceof Decision.Finish finish) {
      ended.add(finish.job());
    }
  }

  private StopException stop(String why) {
    return new StopException("Pool " + pool + ": " + why + ".");
  }

  private final class Changes implements Engine.Listener {
    @Override
    public void decided(Issued decision) {
      note(decision.decision());
      out.decided(decision);
    }

    @Override
    public void assigned(Assignment assignment) {
      stale.nodeChanged(assignment.node());
      out.assigned(assignment);
    }

    @Override
    public void retired(String node) {
      nodeChanged(node);
      out.retired(node);
    }

    @Override
    public void flowRound(FlowGraph graph) {
      out.solvedFlow();
    }

    @Override
    public void jobChanged(String id) {
      unsavedJobs.add(id);
      stale.jobChanged(id);
    }

    @Override
    public void nodeChanged(String name) {
      unsavedNodes.add(name);
      stale.nodeChanged(name);
    }
  }
}
