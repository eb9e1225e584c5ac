package dev.sluice.agent.worker;

import static java.util.stream.Collectors.toSet;

import dev.sluice.agent.device.GpuProcess;
import dev.sluice.agent.health.HealthCheck;
import dev.sluice.agent.host.Disk;
import dev.sluice.agent.host.Proc;
import dev.sluice.agent.host.Text;
import dev.sluice.agent.launch.JobFault;
import dev.sluice.agent.launch.Launcher;
import dev.sluice.agent.launch.Mark;
import dev.sluice.agent.launch.Share;
import dev.sluice.agent.launch.WorkerKey;
import dev.sluice.agent.output.BatchFeed;
import dev.sluice.agent.output.Log;
import dev.sluice.agent.output.Outbox;
import dev.sluice.config.Names;
import dev.sluice.config.Spans;
import dev.sluice.schema.Task;
import dev.sluice.schema.WorkerReport;
import dev.sluice.schema.WorkerState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One (job, index, attempt) on this node, from its first mention to its end. */
final class Worker {
  /**
   * The time, by the monotonic clock.
   *
   * @param joined whether an assignment has named this incarnation; until then we only watch
   * @param informedMs every assignment written before this time has been obeyed
   */
  record Moment(long nowMs, boolean joined, long informedMs) {}

  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

  /** Nodes hear of one resize at slightly different times. */
  static final long RESIZE_NEWS_MS = 3_000;

  /** A batch's result should reach the scheduler before the exit that would revoke the batch. */
  private static final long OUTPUT_PATIENCE_MS = 5_000;

  private final Path directory;
  private final WorkerFile file;
  private final Site site;
  private final Owner owner;
  private final Runnable wake;
  private final Log log;
  private final BatchFeed feed;
  private final Outbox outbox;
  private @Nullable Task task;
  private @Nullable Run run;
  private Teardown teardown;
  private long endedAtMs = Spans.NEVER;
  private boolean started;
  private boolean endShown;
  private @Nullable CompletableFuture<Optional<String>> checkBefore;
  private @Nullable CompletableFuture<Optional<String>> checkAfter;
  private Optional<String> overShare = Optional.empty();

  /** Other threads call {@code wake} when something that it waits for has happened. */
  Worker(Path directory, WorkerFile file, Site site, Owner owner, Runnable wake)
      throws IOException {
    this.directory = directory;
    this.file = file;
    this.site = site;
    this.owner = owner;
    this.wake = wake;
    this.log = new Log(Path.of(file.log), file.logPieceBytes);
    this.feed = new BatchFeed(directory.resolve("feed"));
    this.outbox = new Outbox(key(), log, directory.resolve("sent"), feed);
    this.teardown = new Teardown(file, this::save, feed, site.resizeGraceMs());
    outbox.rank(file.rank, file.worldSize);
    if (hasEnded()) {
      wakeAfter(outbox.seal());
    } else if (file.runs > 0) {
      Run last = latestRun();
      run = last.prevent() ? null : last;
    }
  }

  static boolean isRunOf(String runName, Path directory) {
    return runName.startsWith("sluice-" + directory.getFileName() + "-");
  }

  WorkerKey key() {
    return new WorkerKey(file.job, file.index, file.attempt);
  }

  /** Makes the files of a new worker, which then need no more room. */
  void create() throws IOException {
    // What is there was left by an earlier history of the pool.
    log.delete();
    outbox.keepCursor();
    save();
  }

  List<String> devices() {
    return file.devices;
  }

  /** Whether another cluster's agent left it in this directory. Such a one is only watched. */
  boolean isForeign() {
    return !file.cluster.isEmpty() && !file.cluster.equals(owner.cluster());
  }

  /** A cluster that names it is its own, restored under another id. */
  void claim() throws IOException {
    if (isForeign()) {
      file.cluster = owner.cluster();
      save();
    }
  }

  boolean isRunning() {
    return run != null && !hasEnded() && (run.isKept() || !run.hasExited());
  }

  /** Whether it has no process and, unless it is assigned, never will. */
  boolean isAtRest() {
    return run == null || endShown;
  }

  Optional<String> warning() {
    if (isForeign() && !hasEnded()) {
      return Optional.of(
          key() + " is of another cluster or prefix, and keeps its devices until it ends");
    }
    return hasEnded() ? Optional.empty() : overShare.map(what -> key() + " " + what);
  }

  boolean isRunningShare() {
    return run != null && !hasEnded() && share().isPresent();
  }

  /** Compares what the driver has measured with its share of the device's memory. */
  void measure(List<GpuProcess> measured, List<Proc> all, long nowMs) throws IOException {
    Share share = share().orElse(null);
    if (run == null || share == null) {
      return;
    }
    Set<Long> pids = run.processes(all).stream().map(Proc::pid).collect(toSet());
    Optional<String> excess = share.excess(measured, pids);
    if (excess.isPresent() == overShare.isPresent()) {
      return;
    }
    overShare = excess;
    if (excess.isPresent() && site.stopOverShare() && !file.stopping) {
      file.offence = "stopped because it " + excess.get();
      stop(nowMs + Teardown.LEFTOVER_GRACE_MS);
    }
  }

  private Optional<Share> share() {
    return Optional.ofNullable(task)
        .flatMap(site.launcher()::share)
        .filter(share -> share.memoryMib() > 0);
  }

  Path directory() {
    return directory;
  }

  Outbox outbox() {
    return outbox;
  }

  boolean isReleased() {
    return file.released;
  }

  /** Whether heartbeats say that it has ended. */
  boolean isEndShown() {
    return endShown;
  }

  void release() throws IOException {
    file.released = true;
    save();
  }

  void assign(Task latest) {
    task = latest;
  }

  void stop(long killAtMs) throws IOException {
    if (!hasEnded() && (!file.stopping || killAtMs < file.killAtMs)) {
      file.stopping = true;
      file.killAtMs = Math.min(file.killAtMs, killAtMs);
      teardown.hurry();
      save();
    }
  }

  /** Lets it save before a stop, which must follow. */
  void warn(String signal, long untilMs) throws IOException {
    if (run != null && !hasEnded() && !file.stopping && !signal.isEmpty()) {
      file.stopSignalAtMs = untilMs;
      file.interrupted = !run.hasExited();
      Addressees.send(signal, run.processes(Proc.all()));
    }
  }

  /** Empty unless it has processes that visitors could join. */
  Optional<Visitable> visitable() {
    return task == null
            || run == null
            || hasEnded()
            || teardown.goneAtMs() != Spans.NEVER
            || !run.hasStarted()
            || isForeign()
        ? Optional.empty()
        : Optional.of(new Visitable(task, mark(), file.cgroup, file.stopping));
  }

  void hangUp() throws IOException {
    if (run != null) {
      Proc.signal("HUP", run.processes(Proc.all()));
    }
  }

  void feed() {
    if (task != null && task.getBag() && !file.stopping && !hasEnded()) {
      feed.offer(task.getBatches());
    }
  }

  /** It starts only once {@code devicesFree}. */
  void step(Moment moment, boolean devicesFree) throws IOException {
    if (!hasEnded()) {
      boolean fed = feed.flush();
      if (run != null) {
        passOnSignal(run);
        if (teardown.step(run, file.stopping || isResized(), moment)) {
          conclude(run, moment);
        }
      } else if (file.stopping) {
        end(new Ending(WorkerState.STOPPED, null, file.runs == 0 ? "it was never started" : ""));
      } else if (task != null && !fed) {
        end(Ending.launchFailed("its batches cannot be written to " + directory));
      } else if (task != null && devicesFree && passesCheck()) {
        launch(task);
      }
    }
    // Its devices pass on when its end is shown, and by then the node must know if they are fit.
    if (hasEnded() && (checkAfter == null || checkAfter.isDone())) {
      endedAtMs = Math.min(endedAtMs, moment.nowMs());
      endShown |= outbox.isDrained() || moment.nowMs() - endedAtMs >= OUTPUT_PATIENCE_MS;
    }
  }

  WorkerReport report() {
    WorkerReport.Builder report =
        key().report(file.state).setDevices(file.devices).setLog(file.log);
    if (endShown) {
      return report.setExitCode(file.exitCode).setDetail(file.detail).build();
    }
    started = started || file.runs > 1 || (run != null && run.hasStarted());
    return report.setState(started ? WorkerState.RUNNING : WorkerState.STARTING).build();
  }

  private void save() throws IOException {
    Disk.save(directory.resolve("worker.json"), file);
  }

  /** False while the check is under way. A resize does not repeat it. */
  private boolean passesCheck() throws IOException {
    if (file.runs > 0) {
      return true;
    }
    if (checkBefore == null) {
      checkBefore = site.health().around(HealthCheck.When.BEFORE, key(), file.devices);
      wakeAfter(checkBefore);
    }
    if (!checkBefore.isDone()) {
      return false;
    }
    Optional<String> failure = checkBefore.join();
    if (failure.isPresent()) {
      end(Ending.launchFailed(failure.get()));
    }
    return failure.isEmpty();
  }

  private void launch(Task latest) throws IOException {
    file.runs++;
    file.bootId = Proc.BOOT_ID;
    file.generation = latest.getGeneration();
    file.rank = latest.getRank();
    file.stopSignal = latest.getLaunch().getStopSignal();
    file.worldSize = latest.getWorldSize();
    file.interrupted = false;
    file.signalled = false;
    file.killAtMs = Spans.NEVER;
    teardown = new Teardown(file, this::save, feed, site.resizeGraceMs());
    outbox.rank(file.rank, file.worldSize);
    try {
      Mark mark = mark();
      Launcher.Plan plan = site.launcher().plan(latest, mark);
      file.cgroup = plan.pen().cgroup();
      file.wrapped = plan.wrapped();
      save();
      log.create();
      Run next = latestRun();
      wakeAfter(next.start(plan, mark, log));
      run = next;
      LOG.info("Started {} as rank {} of {}", this, file.rank, file.worldSize);
    } catch (JobFault e) {
      end(new Ending(WorkerState.FAILED, Exits.CANNOT_RUN, String.valueOf(e.getMessage())));
    } catch (IOException e) {
      end(Ending.launchFailed(e.toString()));
    }
  }

  /** At most once. */
  private void passOnSignal(Run current) throws IOException {
    if (task != null
        && task.getSignalSeq() > Math.max(file.signalSeq, file.attempt)
        && current.hasStarted()) {
      String signal = task.getSignal();
      file.signalSeq = task.getSignalSeq();
      save();
      Addressees.send(signal, current.processes(Proc.all()));
    }
  }

  /** Every process of the run is gone. */
  private void conclude(Run finished, Moment moment) throws IOException {
    Integer code = finished.exitCode();
    if (file.interrupted ? !file.stopping : code != null && code != 0 && isResized()) {
      started = true;
      run = null;
      return;
    }
    Ending ending = Ending.of(finished, file, log);
    if (!ending.unexplained()
        || !mayHaveLostPeer()
        || moment.informedMs() >= teardown.goneAtMs() + RESIZE_NEWS_MS) {
      end(ending);
    }
  }

  private boolean isResized() {
    return task != null && restartsOnResize(task) && task.getGeneration() != file.generation;
  }

  /** Whether its crash could be the first sign of a resize that we have yet to hear of. */
  private boolean mayHaveLostPeer() {
    return file.worldSize > 1 && !file.stopping && (task == null || restartsOnResize(task));
  }

  /** The workers of a bag have no peers to agree with. */
  private static boolean restartsOnResize(Task task) {
    return task.getLaunch().getRestartOnResize() && !task.getBag();
  }

  private void end(Ending ending) throws IOException {
    file.state = ending.state();
    file.exitCode = ending.code();
    file.detail = Text.oneLine(ending.detail());
    save();
    wakeAfter(outbox.seal());
    if (run != null || file.runs > 1) {
      checkAfter = site.health().around(HealthCheck.When.AFTER, key(), file.devices);
      wakeAfter(checkAfter);
    }
    String code = file.exitCode == null ? "" : " (" + file.exitCode + ")";
    LOG.info("{} {}{} {}", this, Names.of(file.state), code, file.detail);
  }

  private void wakeAfter(CompletableFuture<?> event) {
    if (!event.isDone()) {
      var unused = event.thenRun(wake);
    }
  }

  private boolean hasEnded() {
    return file.state != WorkerState.STARTING;
  }

  private Run latestRun() {
    return new Run(
        directory.resolve(Integer.toString(file.runs)), runName(), file.bootId, file.cgroup);
  }

  private Mark mark() {
    return new Mark(owner.mark(), runName(), key(), file.devices);
  }

  private String runName() {
    return "sluice-" + directory.getFileName() + "-" + file.runs;
  }

  @Override
  public String toString() {
    return key().toString();
  }
}
