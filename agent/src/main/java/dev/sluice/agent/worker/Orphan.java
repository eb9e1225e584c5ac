package dev.sluice.agent.worker;

import static java.util.stream.Collectors.toSet;

import dev.sluice.agent.host.Proc;
import dev.sluice.agent.launch.Mark;
import dev.sluice.agent.launch.WorkerKey;
import dev.sluice.config.Spans;
import dev.sluice.schema.WorkerReport;
import dev.sluice.schema.WorkerState;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker that outlived the agent's records of it. Its input, output and exit code went with them,
 * so it is stopped; until its last process is gone, it is reported as running on its devices.
 */
final class Orphan {
  private static final Logger LOG = LoggerFactory.getLogger(Orphan.class);

  private final Mark mark;
  private final List<Proc> keepers;
  private final Family family = new Family();
  private long nextScanMs = Long.MIN_VALUE;
  private long killAtMs = Spans.NEVER;
  private long idleSinceMs = Spans.NEVER;
  private boolean gone;

  /** The keeper and its subshells, where they are still there. */
  Orphan(Mark mark, List<Proc> keepers) {
    this.mark = mark;
    this.keepers = keepers;
  }

  WorkerKey key() {
    return mark.key();
  }

  boolean isGone() {
    return gone;
  }

  boolean holdsAny(List<String> devices) {
    return !gone && !Collections.disjoint(devices, mark.devices());
  }

  Optional<String> warning() {
    return gone
        ? Optional.empty()
        : Optional.of(
            key() + " outlived its records in --dir, and keeps its devices until it is stopped");
  }

  WorkerReport report() {
    return key()
        .report(gone ? WorkerState.VANISHED : WorkerState.RUNNING)
        .setDevices(mark.devices())
        .setDetail(gone ? "it was stopped, since the agent's records of it were lost" : "")
        .build();
  }

  void step(long nowMs) {
    if (gone || nowMs < nextScanMs) {
      return;
    }
    nextScanMs = nowMs + Teardown.SCAN_EVERY_MS;
    List<Proc> all = Proc.all();
    Set<Long> sessions = keepers.stream().filter(Proc::isAlive).map(Proc::session).collect(toSet());
    List<Proc> keeping =
        all.stream().filter(p -> sessions.contains(p.session()) && !p.zombie()).toList();
    Set<Long> parents = keeping.stream().map(Proc::pid).collect(toSet());
    List<Proc> left =
        family.among(
            all, p -> !parents.contains(p.pid()) && (parents.contains(p.parent()) || isMarked(p)));
    if (killAtMs == Spans.NEVER) {
      killAtMs = nowMs + Workers.STRAY_GRACE_MS;
      left.forEach(Proc::terminate);
      // A bag's feed can no longer be ended through its file.
      keeping.stream().filter(p -> p.arguments().contains("../feed")).forEach(Proc::terminate);
    } else if (nowMs >= killAtMs) {
      left.forEach(Proc::kill);
    }
    if (!left.isEmpty()) {
      return;
    }
    // The keeper goes last, since it is what removes a container.
    idleSinceMs = Math.min(idleSinceMs, nowMs);
    if (keeping.isEmpty()) {
      gone = true;
      LOG.info("Stopped {}, whose records were lost", key());
    } else if (nowMs - idleSinceMs > Teardown.KEEPER_PATIENCE_MS) {
      keeping.forEach(Proc::kill);
    }
  }

  private boolean isMarked(Proc process) {
    return mark.owner().equals(Survivors.UNMARKED)
        ? process.hasVariable(Run.NAME_VARIABLE, mark.name())
        : process.hasVariable(Mark.VARIABLE, mark.text());
  }
}
