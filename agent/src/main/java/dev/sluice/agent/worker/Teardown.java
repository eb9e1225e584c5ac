package dev.sluice.agent.worker;

import dev.sluice.agent.host.Proc;
import dev.sluice.agent.output.BatchFeed;
import dev.sluice.config.Spans;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IORunnable;

/**
 * Sees the processes of one run out, once its command has exited or is no longer wanted: a signal,
 * a time of grace, SIGKILL, and last the keeper. What it has done is in the worker's file.
 */
final class Teardown {
  static final long LEFTOVER_GRACE_MS = 5_000;
  static final long KEEPER_PATIENCE_MS = 60_000;
  static final long SCAN_EVERY_MS = 200;

  private final WorkerFile file;
  private final IORunnable save;
  private final BatchFeed feed;
  private final long resizeGraceMs;
  private long nextScanMs = Long.MIN_VALUE;
  private long goneAtMs = Spans.NEVER;
  private boolean exitSeen;

  Teardown(WorkerFile file, IORunnable save, BatchFeed feed, long resizeGraceMs) {
    this.file = file;
    this.save = save;
    this.feed = feed;
    this.resizeGraceMs = resizeGraceMs;
  }

  /** When only the keeper was left; {@link Spans#NEVER} until then. */
  long goneAtMs() {
    return goneAtMs;
  }

  /** The next step looks at the processes, however recent the last look was. */
  void hurry() {
    nextScanMs = Long.MIN_VALUE;
  }

  /** Whether all of the run is gone. */
  boolean step(Run run, boolean unwanted, Worker.Moment moment) throws IOException {
    boolean exited = run.hasExited();
    if (!exited && !(unwanted && run.hasStarted())) {
      return false;
    }
    long nowMs = moment.nowMs();
    if (goneAtMs == Spans.NEVER) {
      if (nowMs < nextScanMs && exited == exitSeen) {
        return false;
      }
      exitSeen = exited;
      nextScanMs = nowMs + SCAN_EVERY_MS;
      List<Proc> left = run.processes(Proc.all());
      if (!left.isEmpty() && moment.joined()) {
        signal(left, exited, nowMs);
      }
      if (!left.isEmpty() || !exited) {
        return false;
      }
      goneAtMs = nowMs;
    }
    boolean kept = run.isKept();
    if (kept && nowMs - goneAtMs > KEEPER_PATIENCE_MS) {
      run.dismissKeeper();
    }
    return !kept;
  }

  private void signal(List<Proc> left, boolean exited, long nowMs) throws IOException {
    if (!file.signalled && (exited || nowMs >= file.stopSignalAtMs)) {
      long graceMs = exited ? LEFTOVER_GRACE_MS : file.stopping ? Spans.NEVER : resizeGraceMs;
      file.interrupted |= !exited;
      file.killAtMs = Math.min(file.killAtMs, nowMs + graceMs);
      save.run();
      Proc.signal(exited ? "" : file.stopSignal, exited ? left : Addressees.ofStop(left));
      feed.end();
      file.signalled = true;
      save.run();
    }
    if (nowMs >= file.killAtMs) {
      left.forEach(Proc::kill);
    }
  }
}
