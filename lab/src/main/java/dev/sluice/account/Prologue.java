package dev.sluice.account;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.sluice.history.PoolImage;
import dev.sluice.schema.Cause;
import dev.sluice.schema.Control;
import dev.sluice.schema.ControlKind;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.EntryKind;
import dev.sluice.schema.Gate;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.JobSpec;
import dev.sluice.schema.JournalEntry;
import dev.sluice.schema.Origin;
import dev.sluice.schema.WorkerPhase;
import dev.sluice.schema.state.StoredJob;
import dev.sluice.schema.state.StoredNode;
import dev.sluice.schema.state.StoredPool;
import dev.sluice.schema.state.Watch;
import dev.sluice.schema.state.Worker;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Tells a snapshot as a history in which everything happens at the snapshot's time, so that those
 * who keep accounts need not know of snapshots. It is not for the checker or the engine.
 */
public final class Prologue {
  private static final Origin NOWHERE = new Origin("", "", 0, 0L);

  private final StoredPool pool;
  private final Consumer<HistoryRecord> reader;

  private Prologue(PoolImage image, Consumer<HistoryRecord> reader) {
    this.pool = image.pool();
    this.reader = reader;
  }

  public static void ofSettings(PoolImage image, Consumer<HistoryRecord> reader) {
    new Prologue(image, reader).settings();
  }

  /** Only the accounts hear of closed jobs, since a retry may bring one back. */
  public static void of(PoolImage image, Accounts accounts, Consumer<HistoryRecord> others) {
    Prologue all = new Prologue(image, accounts.andThen(others));
    Prologue closed = new Prologue(image, accounts);
    all.settings();
    image.nodes().forEach(all::node);
    image
        .pool()
        .getWindows()
        .forEach(
            window -> all.order(Control.newBuilder().setKind(ControlKind.BOOK).setWindow(window)));
    image
        .jobs()
        .sorted(Comparator.comparingLong(StoredJob::getArrival))
        .forEach(job -> (PoolImage.isOpen(job) ? all : closed).job(job));
  }

  private void settings() {
    tell(
        entry(EntryKind.START)
            .setEngineVersion(pool.getEngineVersion())
            .setFormat(pool.getFormat())
            .setDefaults(pool.getDefaults())
            .setSettings(pool.getDeployed()));
    if (!pool.getConfigured().isEmpty()) {
      order(Control.newBuilder().setKind(ControlKind.CONFIGURE).setSet(pool.getConfigured()));
    }
  }

  private void node(StoredNode node) {
    String name = node.getReport().getHeartbeat().getNode();
    tell(entry(EntryKind.NODE).setReport(node.getReport()));
    List<String> devices =
        node.getWatches().stream()
            .filter(watch -> watch.getDrained() != null)
            .map(Watch::getUuid)
            .toList();
    if (!node.getReport().getSilent() && (node.getDrained() != null || !devices.isEmpty())) {
      tell(
          decision(DecisionKind.DRAIN, "")
              .setNode(name)
              .setDevices(node.getDrained() != null ? List.of() : devices));
    }
  }

  private void job(StoredJob job) {
    boolean gated = job.getBarrier().getCause() == Cause.DEPENDENCY;
    JobSpec spec =
        JobSpec.newBuilder(job.getSpec())
            .setPriority(job.getPriority())
            .setGate(gated ? job.getSpec().getGate() : Gate.newBuilder().build())
            .build();
    request(JobEvent.newBuilder().setKind(JobEventKind.SUBMIT).setJob(job.getId()).setSpec(spec));
    if (job.getHeld() && !gated) {
      request(JobEvent.newBuilder().setKind(JobEventKind.HOLD).setJob(job.getId()));
    }
    if (start(job, EnumSet.of(WorkerPhase.STOPPING, WorkerPhase.FORCED, WorkerPhase.LOST))) {
      tell(decision(DecisionKind.MOVE, job.getId()));
    }
    start(job, EnumSet.of(WorkerPhase.STARTING, WorkerPhase.RUNNING));
    if (job.getOutcome() != null) {
      tell(decision(DecisionKind.FINISH, job.getId()).setOutcome(job.getOutcome()));
    }
  }

  /** Whether it has workers in these phases. Each starts under its own attempt. */
  private boolean start(StoredJob job, Set<WorkerPhase> phases) {
    TreeMap<Long, List<Worker>> attempts =
        job.getWorkers().stream()
            .filter(worker -> phases.contains(worker.getPhase()))
            .collect(groupingBy(Worker::getAttempt, TreeMap::new, toList()));
    attempts.forEach(
        (attempt, workers) ->
            tell(
                decision(
                        attempt.equals(attempts.firstKey())
                            ? DecisionKind.PLACE
                            : DecisionKind.RESIZE,
                        job.getId())
                    .setSeq(attempt)
                    .setWorkers(workers.stream().map(Worker::getSlot).toList())));
    return !attempts.isEmpty();
  }

  private void order(Control.Builder order) {
    tell(entry(EntryKind.CONTROL).setOrigin(NOWHERE).setControl(order.build()));
    tell(decision(DecisionKind.ACCEPT, "").setOrigin(NOWHERE));
  }

  private void request(JobEvent.Builder event) {
    tell(entry(EntryKind.JOB).setOrigin(NOWHERE).setEvent(event.build()));
    tell(decision(DecisionKind.ACCEPT, event.getJob()).setOrigin(NOWHERE));
  }

  private static JournalEntry.Builder entry(EntryKind kind) {
    return JournalEntry.newBuilder().setKind(kind);
  }

  private Decision.Builder decision(DecisionKind kind, String job) {
    return Decision.newBuilder()
        .setPool(pool.getName())
        .setSeq(pool.getSeq())
        .setTimeMs(pool.getTimeMs())
        .setPoolTimeMs(pool.getNowMs())
        .setJournalOffset(pool.getOffset())
        .setEngineVersion(pool.getEngineVersion())
        .setKind(kind)
        .setJob(job);
  }

  private void tell(JournalEntry.Builder entry) {
    reader.accept(
        new HistoryRecord(pool.getName(), pool.getOffset(), pool.getTimeMs(), entry.build(), null));
  }

  private void tell(Decision.Builder decision) {
    reader.accept(
        new HistoryRecord(
            pool.getName(), pool.getOffset(), pool.getTimeMs(), null, decision.build()));
  }
}
