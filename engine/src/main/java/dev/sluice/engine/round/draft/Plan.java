package dev.sluice.engine.round.draft;

import dev.sluice.cluster.Phase;
import dev.sluice.cluster.WorkerId;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.rules.Need;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a draft does to one job. */
public final class Plan {
  private final Job job;

  /** Started workers that it keeps, and planned ones that it gains. */
  final List<Worker> workers;

  private @Nullable Need need;
  private Cause cause = Cause.NONE;
  private @Nullable Job by;
  private String why = "it is no slower for it";
  private boolean compacted;

  Plan(Job job) {
    this.job = job;
    this.workers = new ArrayList<>(job.live());
  }

  public Job job() {
    return job;
  }

  public boolean hasWorkers() {
    return !workers.isEmpty();
  }

  /** Whether it takes the job out of the line. */
  public boolean admits() {
    return !job.isAdmitted() && hasWorkers();
  }

  public List<Worker> gained() {
    List<Worker> gained = new ArrayList<>(job.isPromised() ? List.of() : workers);
    gained.removeIf(worker -> worker.phase() != Phase.PLANNED);
    return gained;
  }

  public List<Worker> lost() {
    if (workers.isEmpty() || job.live().isEmpty()) {
      return List.copyOf(job.live());
    }
    Set<Worker> kept = new HashSet<>(workers);
    return job.live().stream().filter(worker -> !kept.contains(worker)).toList();
  }

  /** What its new workers were placed for. */
  public @Nullable Need need() {
    return need;
  }

  public void placedFor(Need placed) {
    need = placed;
  }

  /** For whom it last lost workers. */
  public @Nullable Job displacer() {
    return by;
  }

  public void displaced(Job displacer, Cause grounds, String words) {
    by = displacer;
    cause = grounds;
    why = words;
  }

  /** Its policy has cut it to its minimum. */
  public void compacted() {
    compacted = true;
  }

  /** The decision that takes these workers from it. */
  Decision stop(List<Worker> lost) {
    List<WorkerId> ids = Worker.ids(lost);
    String byId = by == null ? "" : by.id();
    Cause grounds = by == null ? Cause.ELASTICITY : cause;
    int size = job.live().size();
    if (lost.size() == size) {
      return new Decision.Preempt(job.id(), ids, grounds, byId, why);
    }
    String shrinks = "shrinks from " + size + " to " + Words.workers(size - ids.size());
    return compacted && grounds == Cause.ELASTICITY
        ? new Decision.Compact(
            job.id(),
            ids,
            grounds,
            byId,
            shrinks + ": it is in queue " + job.grade().queue() + ", and many jobs wait")
        : new Decision.Resize(job.id(), List.of(), ids, grounds, byId, shrinks + ": " + why);
  }
}
