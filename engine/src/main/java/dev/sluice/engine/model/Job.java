package dev.sluice.engine.model;

import dev.sluice.cluster.Epoch;
import dev.sluice.cluster.Grade;
import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.OnStop;
import dev.sluice.cluster.Phase;
import dev.sluice.cluster.Rank;
import dev.sluice.cluster.Usage;
import dev.sluice.cluster.WorkerId;
import dev.sluice.config.Mutator;
import dev.sluice.config.Spans;
import dev.sluice.message.Cause;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Outcome;
import dev.sluice.pipeline.Dependencies;
import dev.sluice.pipeline.Gate;
import dev.sluice.pipeline.Stage;
import dev.sluice.policy.Estimates;
import dev.sluice.policy.JobView;
import dev.sluice.policy.Turn;
import dev.sluice.state.Checkpoints;
import dev.sluice.state.StoredJob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A job. {@link StoredJob} describes its state. */
public final class Job implements JobView, Dependencies.Step {
  private final String id;
  private final JobSpec spec;
  private final long arrival;
  private final long submittedMs;
  private final Attempts attempts;
  private final @Nullable JobBag bag;
  private int priority;
  private long timeLimitMs;
  private boolean held;
  private boolean heldByOperator;
  private Checkpoints checkpoints;
  private long eligibleMs;
  private boolean isProtected;
  private StoredJob.Barrier barrier;
  private StoredJob.Signals signals;
  private String successor;
  private @Nullable Outcome outcome;
  private long finishedMs;
  private StoredJob.Dates dates;
  private Usage usage;
  private Grade grade;
  private Turn turn;
  private Estimates estimates;
  private long firstStartMs;
  private long waitingSinceMs;
  private long startedMs;
  private long resizedMs;
  private long favouredUntilMs;
  private StoredJob.Gang gang;
  private boolean moving;
  private boolean advisedIdle;
  private Cause cause;
  private String reason;
  @Nullable Reservation reservation;

  // Derived, and kept by the ledger and the index.
  final List<Worker> workers = new ArrayList<>();
  final List<Worker> live = new ArrayList<>();
  private final List<Worker> liveView = Collections.unmodifiableList(live);
  private final int bytes;
  int planned;
  int stopping;
  Team team = Team.NONE;
  JobIndex.Keys keys = new JobIndex.Keys();

  Job(StoredJob stored) {
    id = stored.id();
    spec = stored.spec();
    arrival = stored.arrival();
    submittedMs = stored.submittedMs();
    priority = stored.priority();
    timeLimitMs = stored.timeLimitMs();
    held = stored.held();
    heldByOperator = stored.heldByOperator();
    checkpoints = stored.checkpoints();
    eligibleMs = stored.eligibleMs();
    isProtected = stored.isProtected();
    barrier = stored.barrier();
    signals = stored.signals();
    successor = stored.successor();
    outcome = stored.outcome();
    finishedMs = stored.finishedMs();
    dates = stored.dates();
    usage = stored.usage();
    grade = stored.grade();
    turn = stored.turn();
    estimates = stored.estimates();
    firstStartMs = stored.firstStartMs();
    waitingSinceMs = stored.waitingSinceMs();
    startedMs = stored.startedMs();
    resizedMs = stored.resizedMs();
    favouredUntilMs = stored.favouredUntilMs();
    gang = stored.gang();
    moving = stored.moving();
    advisedIdle = stored.advisedIdle();
    cause = stored.cause();
    reason = stored.reason();
    attempts = new Attempts(stored);
    reservation = stored.claim() == null ? null : Reservation.restore(this, stored.claim());
    bag = spec.bag() == null ? null : new JobBag(this, spec.bag(), stored.bag());
    bytes = AssignmentBudget.jobBytes(id, spec);
  }

  public StoredJob stored() {
    return new StoredJob(
        id,
        spec,
        arrival,
        submittedMs,
        priority,
        timeLimitMs,
        held,
        outcome,
        finishedMs,
        usage,
        grade,
        turn,
        estimates,
        firstStartMs,
        waitingSinceMs,
        startedMs,
        resizedMs,
        favouredUntilMs,
        gang,
        attempts.succeeded(),
        reservation == null ? null : reservation.stored(),
        moving,
        advisedIdle,
        cause,
        reason,
        attempts.preemptions(),
        attempts.failures(),
        attempts.launchFailures(),
        attempts.exitCode(),
        attempts.log(),
        bag == null ? null : bag.stored(),
        workers.stream().map(Worker::stored).toList(),
        attempts.failedOn(),
        heldByOperator,
        checkpoints,
        eligibleMs,
        isProtected,
        barrier,
        signals,
        successor,
        attempts.crashes(),
        dates);
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public JobSpec spec() {
    return spec;
  }

  @Override
  public long arrival() {
    return arrival;
  }

  /** To a policy, a job is submitted when it passes its gate. */
  @Override
  public long submittedMs() {
    return Math.max(submittedMs, eligibleMs);
  }

  public long acceptedMs() {
    return submittedMs;
  }

  @Override
  public String teamName() {
    return spec.team();
  }

  @Override
  public String group() {
    return spec.group();
  }

  @Override
  public Gate gate() {
    return spec.gate();
  }

  @Override
  public Stage stage() {
    boolean started = gang.attempt() > 0;
    if (outcome == null) {
      return started ? Stage.STARTED : Stage.UNSTARTED;
    }
    return outcome == Outcome.SUCCEEDED ? Stage.SUCCEEDED : started ? Stage.FAILED : Stage.DROPPED;
  }

  @Override
  public boolean isGated() {
    return barrier.cause() == Cause.DEPENDENCY;
  }

  public StoredJob.Barrier barrier() {
    return barrier;
  }

  /** Whether it is unfinished, and something other than a hold keeps it out of the line. */
  public boolean isBarred() {
    return outcome == null && barrier.cause() != Cause.NONE;
  }

  public StoredJob.Signals signals() {
    return signals;
  }

  /** The id of the replica that is to take its place; empty for none. */
  public String successor() {
    return successor;
  }

  public boolean isHeld() {
    return held;
  }

  public boolean isProtected() {
    return isProtected;
  }

  public Team team() {
    return team;
  }

  public int priority() {
    return priority;
  }

  public long timeLimitMs() {
    return timeLimitMs;
  }

  public @Nullable Outcome outcome() {
    return outcome;
  }

  public long finishedMs() {
    return finishedMs;
  }

  public StoredJob.Dates dates() {
    return dates;
  }

  /** When the journal entry that holds its spec was written. */
  public long describedMs() {
    return dates.describedMs() > 0 ? dates.describedMs() : submittedMs;
  }

  @Override
  public Usage usage() {
    return usage;
  }

  @Override
  public Grade grade() {
    return grade;
  }

  @Override
  public Turn turn() {
    return turn;
  }

  @Override
  public Estimates estimates() {
    return estimates;
  }

  @Override
  public long firstStartMs() {
    return firstStartMs;
  }

  @Override
  public long waitingSinceMs() {
    return waitingSinceMs;
  }

  public long startedMs() {
    return startedMs;
  }

  public long resizedMs() {
    return resizedMs;
  }

  public long favouredUntilMs() {
    return favouredUntilMs;
  }

  public StoredJob.Gang gang() {
    return gang;
  }

  public Attempts attempts() {
    return attempts;
  }

  public @Nullable JobBag bag() {
    return bag;
  }

  public @Nullable Reservation reservation() {
    return reservation;
  }

  /** Of the last decision that changed its state. */
  public Cause cause() {
    return cause;
  }

  public String reason() {
    return reason;
  }

  /** What each of its workers adds to a node's assignment, devices aside. */
  public int bytes() {
    return bytes;
  }

  /** The waiting jobs that ask for the same; null unless it waits. */
  public @Nullable Bucket bucket() {
    return keys.bucket;
  }

  /** Its place in its policy's order now. */
  public Rank rank() {
    return keys.driftsIn == null ? keys.rank : keys.driftsIn.rank(this);
  }

  /** Whether it has started, has nothing promised, and is past the time for which it is safe. */
  public boolean isDisplaceable() {
    return (keys.memberships & JobIndex.DISPLACEABLE) != 0;
  }

  /** Those of its workers that the scheduler wants to run. */
  public List<Worker> live() {
    return liveView;
  }

  public List<Worker> promised() {
    return workers(worker -> worker.phase() == Phase.PLANNED);
  }

  public List<Worker> started() {
    return workers(Worker::isStarted);
  }

  public Checkpoints checkpoints() {
    return checkpoints;
  }

  public boolean isHeldByOperator() {
    return heldByOperator;
  }

  public boolean hasEnded() {
    return outcome != null;
  }

  public boolean isWaiting() {
    return outcome == null && !held && live.isEmpty() && barrier.cause() == Cause.NONE;
  }

  @Override
  public boolean isAdmitted() {
    return !live.isEmpty();
  }

  /** Whether it has workers on their nodes that have not been told to stop. */
  public boolean isStarted() {
    return live.size() > planned;
  }

  public boolean isPromised() {
    return planned > 0;
  }

  public boolean isStopping() {
    return stopping > 0;
  }

  public boolean isMoving() {
    return moving;
  }

  /** Whether single workers may come and go. Once one has finished, the rest are about to. */
  public boolean isResizable() {
    return (spec.isElastic() || bag != null) && attempts.succeeded() == 0;
  }

  /** Whether some worker of it may need no GPU. */
  public boolean mayLackGpus() {
    return spec.shape().gpus() == 0 || bag != null;
  }

  public boolean resumes() {
    return spec.onStop() == OnStop.RESUME;
  }

  public boolean wasAdvisedIdle() {
    return advisedIdle;
  }

  /** When its time limit ends it, if it goes on running. */
  public long timeUpMs() {
    return timeLimitMs == 0 ? Spans.NEVER : usage.whenProgressIs(timeLimitMs);
  }

  /** When it is to be told that its time limit is near. */
  public long warningDueMs() {
    JobSpec.Warning warning = spec.warning();
    return warning == null || signals.warned() || timeLimitMs == 0 || running() == 0
        ? Spans.NEVER
        : usage.whenProgressIs(Math.max(0, timeLimitMs - warning.beforeMs()));
  }

  /**
   * Whether what comes from this team's own topic may touch it. No team stands for the shared
   * topic.
   */
  public boolean isOpenTo(String topicTeam) {
    return topicTeam.isEmpty() || topicTeam.equals(spec.team());
  }

  /** Whether an event that names this attempt, or none by 0, is about the job as it runs now. */
  public boolean isCurrent(long attempt) {
    return attempt == 0 || (attempt >= gang.attempt() && attempt <= gang.generation());
  }

  /** How many of its live workers have been reported running. */
  public int running() {
    int running = 0;
    for (Worker worker : live) {
      running += worker.isConfirmed() ? 1 : 0;
    }
    return running;
  }

  /** Its workers that were started, and that a decision names. */
  public List<Worker> named(List<WorkerId> ids) {
    if (Worker.ids(workers).equals(ids)) {
      return List.copyOf(workers);
    }
    Set<WorkerId> wanted = new HashSet<>(ids);
    return workers(worker -> wanted.contains(worker.id()));
  }

  public List<Worker> workers(Predicate<Worker> which) {
    List<Worker> found = new ArrayList<>();
    for (Worker worker : workers) {
      if (which.test(worker)) {
        found.add(worker);
      }
    }
    return found;
  }

  @Mutator
  public void update(JobEvent.Update update) {
    priority = Objects.requireNonNullElse(update.priority(), priority);
    timeLimitMs = Objects.requireNonNullElse(update.timeLimitMs(), timeLimitMs);
    isProtected = Objects.requireNonNullElse(update.isProtected(), isProtected);
    signals = update.timeLimitMs() == null ? signals : signals.unwarned();
  }

  /** A new job takes on what commands have changed in the one that it is made from. */
  void inherit(Job from) {
    dates = new StoredJob.Dates(from.describedMs(), 0, 0);
    priority = from.priority;
    timeLimitMs = from.timeLimitMs;
    isProtected = from.isProtected;
    held = from.held && !from.hasEnded();
    heldByOperator = held && from.heldByOperator;
    barrier = from.isGated() ? StoredJob.Barrier.GATE : StoredJob.Barrier.NONE;
  }

  void passGate(long timeMs) {
    eligibleMs = timeMs;
    barrier = StoredJob.Barrier.NONE;
  }

  @Mutator
  public void bar(StoredJob.Barrier next) {
    barrier = next;
  }

  @Mutator
  public void setSuccessor(String id) {
    successor = id;
  }

  @Mutator
  public void signal(String name, long seq, boolean warns) {
    signals = new StoredJob.Signals(name, seq, warns || signals.warned());
    live.forEach(Worker::forgetTask);
  }

  @Mutator
  public void setHeld(boolean isHeld, boolean byOperator, long nowMs) {
    heldByOperator = isHeld && (heldByOperator || byOperator);
    if (held && !isHeld) {
      cause = Cause.NONE;
      waitingSinceMs = nowMs;
    }
    held = isHeld;
  }

  @Mutator
  public void tell(Cause newCause, String newReason) {
    cause = newCause;
    reason = newReason;
  }

  @Mutator
  public void learn(Epoch epoch) {
    estimates = estimates.with(epoch);
  }

  @Mutator
  public void regrade(Grade next, Position at) {
    if (next.queue() != grade.queue()) {
      turn = Turn.onQueueChange(at.offset(), at.seq());
    }
    if (next.queue() < grade.queue()) {
      usage = usage.at(at.nowMs()).promoted();
    }
    grade = next;
  }

  /**
   * It leaves the line. One that starved for its room is favoured, for a time that begins with its
   * attempt.
   */
  @Mutator
  public void admit(Position at) {
    turn = turn.onAdmission(at.offset(), at.seq());
    firstStartMs = Math.min(firstStartMs, at.nowMs());
    boolean starved = reservation != null && reservation.reason() == Reservation.Reason.STARVATION;
    favouredUntilMs = starved ? Spans.NEVER : 0;
  }

  @Mutator
  public void beginAttempt(Position at, long favourMs) {
    long nowMs = at.nowMs();
    dates = new StoredJob.Dates(dates.describedMs(), at.timeMs(), 0);
    workers.forEach(Worker::leaveGang);
    if (!resumes()) {
      usage = usage.at(nowMs).startedOver();
      estimates = estimates.startedOver();
      signals = signals.unwarned();
    }
    favouredUntilMs = favouredUntilMs == Spans.NEVER ? nowMs + favourMs : favouredUntilMs;
    startedMs = nowMs;
    resizedMs = nowMs;
    advisedIdle = false;
    attempts.begin();
  }

  /** Its first worker is reported running. */
  @Mutator
  public void beginService(long nowMs) {
    startedMs = nowMs;
  }

  @Mutator
  public void resized(long nowMs) {
    resizedMs = nowMs;
  }

  /** It makes no progress while it reloads. */
  @Mutator
  public void reload(long nowMs, long costMs) {
    if (resumes() && bag == null) {
      usage = usage.at(nowMs).restarting(costMs);
    }
  }

  /**
   * Its workers are about to be stopped. One that starts over loses its progress only when it does.
   */
  @Mutator
  public void loseUnsavedWork(long nowMs) {
    usage = usage.at(nowMs);
    long lostMs = checkpoints.atRiskMs(spec, usage.progressMs());
    checkpoints = checkpoints.stopped(lostMs, Worker.milli(started()), usage.speed());
    usage = resumes() ? usage.undone(lostMs, usage.speed()) : usage;
  }

  @Mutator
  public void checkpoint(long nowMs) {
    usage = usage.at(nowMs);
    if (!isStarted()) {
      usage = usage.undone(-checkpoints.lastLostMs(), checkpoints.lastSpeed());
      checkpoints = checkpoints.savedOnTheWayOut();
    }
    checkpoints = checkpoints.reported(usage.progressMs());
  }

  @Mutator
  public void takeTurn() {
    checkpoints = checkpoints.turnTaken();
  }

  @Mutator
  public void setGang(StoredJob.Gang next) {
    gang = next;
  }

  @Mutator
  public void setMoving(boolean isMoving) {
    moving = isMoving;
  }

  @Mutator
  public void noteIdleAdvice() {
    advisedIdle = true;
  }

  @Mutator
  public void beginWaiting(long nowMs) {
    waitingSinceMs = nowMs;
  }

  @Mutator
  public void backInLine(Position at) {
    turn = turn.onStop(at.offset(), at.seq());
  }

  void finish(Outcome how, Position at) {
    outcome = how;
    finishedMs = at.nowMs();
    dates = new StoredJob.Dates(dates.describedMs(), dates.startedMs(), at.timeMs());
  }

  void readMeters(long nowMs) {
    long heldMilli = 0;
    int running = 0;
    for (Worker worker : workers) {
      heldMilli +=
          worker.isConfirmed() && worker.phase() != Phase.LOST
              ? Math.max(1, worker.slot().totalMilli())
              : 0;
      running += worker.phase() == Phase.RUNNING ? 1 : 0;
    }
    usage = usage.at(nowMs, heldMilli, running == 0 ? 0 : speedup(running));
  }
}
